package io.cistern.core.fill;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The process's budget for bytes between the origin and a reader. When it runs short, finished
 * fills give theirs back, so that streams left open and unread cannot starve the others.
 */
final class FillMemory {
  private final long budgetBytes;

  // Guarded by this.
  private final Set<Fill> holders = new LinkedHashSet<>();
  private long usedBytes;

  FillMemory(long budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  long budgetBytes() {
    return budgetBytes;
  }

  /** Guesses leave an eighth of the budget to the reads that someone waits for. */
  boolean tryReserve(Fill fill) {
    long ceiling = fill.isNeeded() ? budgetBytes : budgetBytes / 8 * 7;
    if (reserve(fill, ceiling)) {
      return true;
    }
    for (Fill oldest : holders()) {
      if (oldest.giveUpMemory() && reserve(fill, ceiling)) {
        return true;
      }
    }
    return false;
  }

  /** For the one page without which a read would fail. */
  void overdraw(Fill fill) {
    reserve(fill, Long.MAX_VALUE);
  }

  synchronized void release(Fill fill) {
    if (holders.remove(fill)) {
      usedBytes -= fill.length();
    }
  }

  private synchronized boolean reserve(Fill fill, long ceiling) {
    if (usedBytes + fill.length() > ceiling) {
      return false;
    }
    holders.add(fill);
    usedBytes += fill.length();
    return true;
  }

  private synchronized List<Fill> holders() {
    return List.copyOf(holders);
  }
}
