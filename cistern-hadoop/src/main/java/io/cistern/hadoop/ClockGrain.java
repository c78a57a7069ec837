package io.cistern.hadoop;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A time names a version only once the store's clock has moved on: two writes may share a tick. */
final class ClockGrain {
  /** Two seconds, the coarsest grain in use, and one for the clocks to differ. */
  private static final Duration COARSE = Duration.ofSeconds(3);

  /** Several ticks of a kernel's clock. */
  private static final Duration FINE = Duration.ofMillis(50);

  private ClockGrain() {}

  /** Pass a time that was taken before the store was asked as {@code now}. */
  static boolean isTooNew(Instant changed, Instant now) {
    return changed
        .plus(changed.truncatedTo(ChronoUnit.SECONDS).equals(changed) ? COARSE : FINE)
        .isAfter(now);
  }
}
