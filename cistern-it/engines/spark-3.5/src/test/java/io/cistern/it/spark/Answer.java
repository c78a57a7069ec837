package io.cistern.it.spark;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one statement gave.
 *
 * @param rows each as JSON, in the order returned
 * @param scans the tasks that read files
 * @param failure the stack trace, if it failed
 */
record Answer(List<String> rows, List<Scan> scans, @Nullable String failure) {
  /** A task, with the input size that Spark's UI would show for it. */
  record Scan(String executorId, long bytesRead) {}

  List<Long> inputSizes() {
    return scans.stream().map(Scan::bytesRead).sorted().toList();
  }
}
