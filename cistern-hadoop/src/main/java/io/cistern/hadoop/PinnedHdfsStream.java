package io.cistern.hadoop;

import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlocks;
import org.jspecify.annotations.Nullable;

/**
 * HDFS's own stream, held to the file that it opened. The stream looks up later blocks by path, and
 * would take them from a file that has since taken that name. Safe for many threads.
 */
final class PinnedHdfsStream {
  private final FSDataInputStream in;
  private final HdfsBlocks blocks;
  private final LocatedBlock last;
  private final long length;

  /** The id of the file's own block at each offset where one is known to start. */
  private final Map<Long, Long> idsByOffset = new ConcurrentHashMap<>();

  PinnedHdfsStream(FSDataInputStream in, HdfsBlocks blocks) throws IOException {
    this.in = in;
    this.blocks = blocks;
    LocatedBlocks opened = blocks.opened();
    this.last = opened.getLastLocatedBlock();
    this.length = opened.getFileLength();
    learn(opened.getLocatedBlocks());
    learn(List.of(last));
  }

  FSDataInputStream own() {
    return in;
  }

  void readFully(long position, byte[] into, int offset, int count) throws IOException {
    try {
      // Before, so that the stream looks up several blocks at a time. After, as a retry may look
      // again.
      requireOwnBlocks(position, position + count);
      in.readFully(position, into, offset, count);
      requireOwnBlocks(position, position + count);
    } catch (EOFException shorter) {
      throw (IOException) new FileChangedException(blocks.path()).initCause(shorter);
    }
  }

  private void requireOwnBlocks(long from, long to) throws IOException {
    for (long at = from; at < to; ) {
      LocatedBlock served = blocks.serving(at);
      if (!idsByOffset.containsKey(served.getStartOffset())) {
        learnFrom(served.getStartOffset());
      }
      long end = served.getStartOffset() + served.getBlockSize();
      if (end <= at || !Objects.equals(idsByOffset.get(served.getStartOffset()), idOf(served))) {
        throw new FileChangedException(blocks.path());
      }
      at = end;
    }
  }

  /** An answer is about this file if it holds this file's last block, in its place. */
  private synchronized void learnFrom(long position) throws IOException {
    if (idsByOffset.containsKey(position)) {
      return;
    }
    LocatedBlocks now = blocks.ask(position);
    if (!isLast(now.getLastLocatedBlock())) {
      now = blocks.ask(position, length - position); // It may only have grown.
      if (now.getLocatedBlocks().stream().noneMatch(this::isLast)) {
        return;
      }
    }
    learn(now.getLocatedBlocks());
  }

  private boolean isLast(@Nullable LocatedBlock block) {
    return block != null
        && idOf(block) == idOf(last)
        && block.getStartOffset() == last.getStartOffset();
  }

  private void learn(List<LocatedBlock> own) {
    own.forEach(block -> idsByOffset.put(block.getStartOffset(), idOf(block)));
  }

  private static long idOf(LocatedBlock block) {
    return block.getBlock().getBlockId();
  }
}
