package io.cistern.bench;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Operations on everything below a folder. */
final class Folders {
  private Folders() {}

  static void delete(Path folder) throws IOException {
    List<Path> entries = deepestFirst(folder);
    // Quick for the bulk of a large cache. What it leaves, the loop removes or reports.
    entries.parallelStream().forEach(entry -> entry.toFile().delete());
    for (Path entry : entries) {
      Files.deleteIfExists(entry);
    }
  }

  /** Writes dirty pages out now, so that the kernel does not do it during a timed loop. */
  static void sync(Path folder) throws IOException {
    for (Path entry : deepestFirst(folder)) {
      // Closing a lock file would drop this process's locks on it, and an empty file is clean.
      if (Files.isRegularFile(entry) && entry.toFile().length() > 0) {
        try (FileChannel file = FileChannel.open(entry)) {
          file.force(true);
        }
      }
    }
  }

  private static List<Path> deepestFirst(Path folder) throws IOException {
    try (Stream<Path> entries = Files.walk(folder)) {
      return entries.sorted(Comparator.reverseOrder()).toList();
    }
  }
}
