package io.cistern.hadoop;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystem.Statistics;

/**
 * This thread's {@code bytesRead} in every file system. Bytes count when they are delivered, so
 * what a store counts for a fetch is taken back.
 */
final class BytesReadMark {
  private final List<Statistics> all;
  private final long[] counts;

  @SuppressWarnings("deprecation") // Engines still read these, and nothing else lists them.
  BytesReadMark() {
    all = FileSystem.getAllStatistics();
    counts = all.stream().mapToLong(each -> each.getThreadStatistics().getBytesRead()).toArray();
  }

  void restore() {
    for (int i = 0; i < counts.length; i++) {
      long added = all.get(i).getThreadStatistics().getBytesRead() - counts[i];
      if (added > 0) {
        all.get(i).incrementBytesRead(-added);
      }
    }
  }

  /** Restores after each read: the reader may have its bytes, and look, before the fetch ends. */
  InputStream restoringAfterReads(InputStream bytes) {
    return new FilterInputStream(bytes) {
      @Override
      public int read() throws IOException {
        int value = in.read();
        restore();
        return value;
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        restore();
        return count;
      }
    };
  }
}
