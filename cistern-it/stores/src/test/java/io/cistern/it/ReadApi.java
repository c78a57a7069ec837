package io.cistern.it;

import static io.cistern.it.Content.KIB;
import static org.apache.hadoop.util.functional.FutureIO.awaitFuture;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The ways in which engines read. Each checks its bytes, and returns how many it was given. */
enum ReadApi {
  OPEN,
  OPEN_FILE,
  OPEN_FILE_WITH_STATUS,
  OPEN_FILE_WITH_SPLIT,
  OPEN_FILE_WITH_SHORT_LENGTH,
  SINGLE_BYTES,
  KILOBYTES_AFTER_SKIP,
  UNALIGNED_SEEK,
  AFTER_UNBUFFER,
  HEAP_BUFFER,
  DIRECT_BUFFER,
  POSITIONED,
  POSITIONED_BUFFER,
  VECTORED_HEAP,
  VECTORED_DIRECT;

  private static final int ODD = 70_001;

  long read(FileSystem fs, Content content) throws IOException {
    return read(fs, S3ASource.path(content), content);
  }

  long read(FileSystem fs, Path path, Content content) throws IOException {
    try (FSDataInputStream in = open(fs, path)) {
      return switch (this) {
        case SINGLE_BYTES -> singleBytes(in, content);
        case KILOBYTES_AFTER_SKIP -> toEnd(in, content, in.skip(ODD), KIB);
        case UNALIGNED_SEEK -> {
          in.seek(ODD);
          yield toEnd(in, content, ODD, ODD);
        }
        case AFTER_UNBUFFER -> {
          content.check(0, ByteBuffer.wrap(in.readNBytes(100)));
          in.unbuffer();
          yield 100 + toEnd(in, content, 100, ODD);
        }
        case HEAP_BUFFER -> buffers(in, content, ByteBuffer.allocate(ODD + 3).slice(3, ODD));
        case DIRECT_BUFFER -> buffers(in, content, ByteBuffer.allocateDirect(ODD));
        case POSITIONED, POSITIONED_BUFFER -> backwards(in, content);
        case VECTORED_HEAP, VECTORED_DIRECT -> Vectored.read(in, content, this == VECTORED_DIRECT);
        default -> toEnd(in, content, 0, 64 * KIB);
      };
    }
  }

  private FSDataInputStream open(FileSystem fs, Path path) throws IOException {
    var builder = fs.openFile(path);
    switch (this) {
      case OPEN_FILE -> {}
      case OPEN_FILE_WITH_STATUS -> builder.withFileStatus(fs.getFileStatus(path));
      case OPEN_FILE_WITH_SPLIT -> builder.opt("fs.option.openfile.split.end", "5000");
      case OPEN_FILE_WITH_SHORT_LENGTH -> builder.opt("fs.option.openfile.length", "5000");
      default -> {
        return fs.open(path);
      }
    }
    return awaitFuture(builder.build());
  }

  private static long toEnd(FSDataInputStream in, Content content, long from, int step)
      throws IOException {
    byte[] bytes = new byte[step + 5];
    long at = from;
    for (int count; (count = in.read(bytes, 5, step)) >= 0; at += count) {
      content.check(at, ByteBuffer.wrap(bytes, 5, count));
    }
    return checkEnd(content, at) - from;
  }

  private static long singleBytes(FSDataInputStream in, Content content) throws IOException {
    ByteBuffer all = ByteBuffer.allocate(content.length());
    for (int value; (value = in.read()) >= 0; ) {
      all.put((byte) value);
    }
    content.check(0, all.flip());
    return checkEnd(content, all.limit());
  }

  private static long buffers(FSDataInputStream in, Content content, ByteBuffer buffer)
      throws IOException {
    long at = 0;
    for (int count; (count = in.read(buffer.clear())) >= 0; at += count) {
      content.check(at, buffer.flip());
    }
    return checkEnd(content, at);
  }

  private long backwards(FSDataInputStream in, Content content) throws IOException {
    long total = 0;
    for (int at = content.length() - ODD; at >= 0; at -= 3 * ODD, total += ODD) {
      byte[] bytes = new byte[ODD];
      if (this == POSITIONED) {
        in.readFully(at, bytes);
      } else {
        in.readFully(at, ByteBuffer.wrap(bytes));
      }
      content.check(at, ByteBuffer.wrap(bytes));
    }
    return total;
  }

  private static long checkEnd(Content content, long at) {
    if (at != content.length()) {
      throw new AssertionError(content.name() + " ended at " + at);
    }
    return at;
  }

  /** Apart, since Hadoop 3.3.4 has no FileRange. */
  private static final class Vectored {
    static long read(FSDataInputStream in, Content content, boolean direct) throws IOException {
      List<FileRange> ranges = new ArrayList<>();
      for (int at = 7, length = 21; at + length <= content.length(); length = length * 3 + 1) {
        ranges.add(0, FileRange.createFileRange(at, length));
        at += length + length / 2;
      }
      in.readVectored(ranges, direct ? ByteBuffer::allocateDirect : ByteBuffer::allocate);
      long total = 0;
      for (FileRange range : ranges) {
        ByteBuffer data = awaitFuture(range.getData());
        if (data.remaining() != range.getLength()) {
          throw new AssertionError(range + " gave " + data);
        }
        content.check(range.getOffset(), data);
        total += range.getLength();
      }
      return total;
    }
  }
}
