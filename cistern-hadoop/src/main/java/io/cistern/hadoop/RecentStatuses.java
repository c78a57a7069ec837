package io.cistern.hadoop;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.jspecify.annotations.Nullable;

/**
 * The statuses that a store has just given one file system. They are known by identity, since one
 * from a listing or from another file system looks the same and proves nothing.
 */
final class RecentStatuses {
  private static final long LIFE_NANOS = Duration.ofSeconds(5).toNanos();
  private static final int MOST = 256;

  private record Entry(FileStatus status, Path path, long askedAtNanos) {}

  private final Deque<Entry> newestFirst = new ArrayDeque<>();
  private volatile long changes;

  FileStatus ask(CallableRaisingIOE<FileStatus> store) throws IOException {
    long changesBefore = changes;
    long askedAt = System.nanoTime();
    FileStatus status = store.apply();
    synchronized (this) {
      if (changes == changesBefore && status.isFile()) {
        newestFirst.addFirst(new Entry(status, status.getPath(), askedAt));
        if (newestFirst.size() > MOST) {
          newestFirst.removeLast();
        }
      }
    }
    return status;
  }

  /** The newest status of this path that passes the test. */
  synchronized @Nullable FileStatus find(Path path, Predicate<FileStatus> test) {
    long now = System.nanoTime();
    for (Entry entry : newestFirst) {
      if (now - entry.askedAtNanos() < LIFE_NANOS
          && entry.path().equals(path)
          && test.test(entry.status())) {
        return entry.status();
      }
    }
    return null;
  }

  /** An own change may have overtaken any of them. */
  synchronized void clear() {
    changes++;
    newestFirst.clear();
  }
}
