package io.cistern.core.fill;

import static io.cistern.core.store.StoredObject.CHUNK;

import io.cistern.core.Counter;
import io.cistern.core.Counters;
import io.cistern.core.Origin;
import io.cistern.core.store.Claim;
import io.cistern.core.store.Deadline;
import io.cistern.core.store.StoredObject;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;

/**
 * Produces one fill's bytes, in order. It fetches only what it has claimed; what another process is
 * fetching it copies from the disk as it appears there, so the node fetches one copy.
 */
final class FillTask implements Runnable {
  /** Fetching this much again costs less than a second request. */
  private static final int BRIDGED_CHUNKS = (512 << 10) / CHUNK;

  private static final int LONGEST_POLL_MILLIS = 8;

  private final Fill fill;
  private final OpenObject object;
  private final StoredObject stored;
  private final Origin origin;
  private final Counters counters;
  private long at;
  private long claimedTo;

  FillTask(Fill fill) {
    this.fill = fill;
    this.object = fill.object();
    this.stored = object.stored();
    this.origin = fill.fetcher().origin();
    this.counters = fill.fetcher().counters();
    this.at = fill.start();
  }

  @Override
  public void run() {
    Throwable failure = null;
    try {
      if (fill.isRescue()) {
        fetch(fill.end());
      } else {
        produce();
      }
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
    } finally {
      fill.finish(failure);
    }
  }

  private void produce() throws IOException {
    long progressAt = System.nanoTime();
    int pollMillis = 1;
    while (at < fill.end() && !fill.isCancelled()) {
      // Claim, then look: whoever held the claim before has written by then.
      if (at >= claimedTo) {
        claim();
      }
      if (copyFromDisk()) {
        progressAt = System.nanoTime();
      } else if (at < claimedTo) {
        fetch(endOfMissingRun());
        progressAt = System.nanoTime();
      } else if (System.nanoTime() - progressAt > Deadline.NANOS) {
        counters.increment(Counter.EXPIRED_WAITS);
        object.losePatience();
      } else {
        sleep(pollMillis);
        pollMillis = Math.min(LONGEST_POLL_MILLIS, pollMillis * 2);
      }
    }
  }

  /** Claims as much of the rest as no other process has. */
  private void claim() {
    for (long to = fill.end(); ; to = object.pageEnd(at + 1 + (to - at) / 4)) {
      Claim claim = stored.claim(at, to);
      if (claim != null) {
        CompletableFuture<?> unused = fill.settled().thenRun(claim::close);
        claimedTo = to;
        return;
      }
      if (!object.isPatient()) {
        claimedTo = fill.end();
        return;
      }
      if (to - at <= 2L * object.pageBytes()) {
        return;
      }
    }
  }

  private boolean copyFromDisk() {
    ByteBuffer space = fill.space(at);
    int count = stored.read(at, space, space.remaining(), false);
    if (count > 0) {
      at += count;
      fill.copiedTo(at);
    }
    return count > 0;
  }

  private long endOfMissingRun() {
    BitSet missing = stored.missing(at, claimedTo);
    int end = missing.nextClearBit(1);
    for (int next = missing.nextSetBit(end);
        next >= 0 && next - end <= BRIDGED_CHUNKS;
        next = missing.nextSetBit(end)) {
      end = missing.nextClearBit(next);
    }
    return Math.min(claimedTo, at + (long) end * CHUNK);
  }

  private void fetch(long to) throws IOException {
    long from = at;
    long began = System.nanoTime();
    counters.increment(Counter.ORIGIN_REQUESTS);
    fill.setAtOrigin(true);
    try {
      origin.fetch(from, (int) (to - from), bytes -> receive(bytes, to));
    } catch (IOException | RuntimeException e) {
      counters.add(Counter.ORIGIN_ERRORS, fill.isCancelled() ? 0 : 1);
      throw e;
    } finally {
      fill.setAtOrigin(false);
    }
    fill.fetchedTo(at);
    fill.fetcher().queue().noteFetch(at - from, System.nanoTime() - began);
  }

  private void receive(InputStream bytes, long to) throws IOException {
    while (at < to && !fill.isCancelled()) {
      ByteBuffer space = fill.space(at);
      int count =
          bytes.read(
              space.array(),
              space.arrayOffset() + space.position(),
              (int) Math.min(space.remaining(), to - at));
      if (count < 0) {
        throw new EOFException(
            "The origin's answer ended at byte " + at + " of " + object.length() + ", not " + to);
      }
      at += count;
      counters.add(Counter.ORIGIN_BYTES, count);
      if (origin.pinsVersion()) {
        fill.fetchedTo(at);
      }
    }
  }

  private static void sleep(int millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The file system is closed");
    }
  }
}
