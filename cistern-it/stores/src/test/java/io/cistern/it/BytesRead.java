package io.cistern.it;

import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystem.Statistics;

/** Hadoop's {@code bytesRead} over all file systems. */
@SuppressWarnings("deprecation") // It is what engines call.
final class BytesRead {
  private BytesRead() {}

  /** As MapReduce reads it. */
  static long inAllThreads() {
    return FileSystem.getAllStatistics().stream().mapToLong(Statistics::getBytesRead).sum();
  }

  /** As Spark reads it. */
  static long inThisThread() {
    return FileSystem.getAllStatistics().stream()
        .mapToLong(each -> each.getThreadStatistics().getBytesRead())
        .sum();
  }
}
