package io.cistern.hadoop;

import io.cistern.core.Counter;
import io.cistern.core.ObjectVersion;
import io.cistern.core.Settings;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSInputStream;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlocks;
import org.jspecify.annotations.Nullable;

/**
 * HDFS. Its own open is the only request: that proves the right to read, which a status does not,
 * and names the version.
 *
 * <p>The version is the last block's id and generation stamp, with the length. Every write makes a
 * new block or a new stamp, and nobody can set them back as they can a time. The store is named by
 * its block pool, whichever name or NameNode led there.
 */
record HdfsConnector(Settings settings) implements Connector {
  @Override
  public Answer ask(Path path, @Nullable FileStatus given, Opener own) throws IOException {
    return answerFor(own.open(), own, settings);
  }

  static Answer answerFor(FSDataInputStream in, Opener own, Settings settings) throws IOException {
    HdfsBlocks blocks = HdfsBlocks.of(in);
    if (blocks == null) {
      return new Bypass(in, 0, Counter.BYPASS_NO_VERSION);
    }
    LocatedBlocks opened = blocks.opened();
    long length = blocks.stream().getFileLength();
    if (opened.getFileEncryptionInfo() != null && !settings.cacheEncrypted()) {
      return new Bypass(in, length, Counter.BYPASS_ENCRYPTED);
    }
    ObjectVersion version = versionOf(blocks);
    if (version == null) {
      return new Bypass(in, length, opened.isUnderConstruction() ? Counter.BYPASS_TOO_NEW : null);
    }
    DFSInputStream model = blocks.stream();
    return new Cacheable(
        version,
        new HdfsSource(version, own, model, new PinnedHdfsStream(in, blocks)),
        new Memo(() -> new HdfsSource(version, own, model, null), null));
  }

  /** Null for a file that is empty or still being written. */
  static @Nullable ObjectVersion versionOf(HdfsBlocks blocks) throws IOException {
    LocatedBlocks opened = blocks.opened();
    if (opened.isUnderConstruction()
        || !opened.isLastBlockComplete()
        || opened.getLastLocatedBlock() == null) {
      return null;
    }
    ExtendedBlock last = opened.getLastLocatedBlock().getBlock();
    String tag =
        last.getBlockId()
            + "_"
            + last.getGenerationStamp()
            + (opened.getFileEncryptionInfo() == null ? "" : " decrypted");
    return new ObjectVersion(
        "hdfs:" + last.getBlockPoolId(), "", blocks.path(), tag, opened.getFileLength());
  }
}
