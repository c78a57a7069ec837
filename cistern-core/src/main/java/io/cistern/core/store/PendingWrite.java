package io.cistern.core.store;

import io.cistern.core.Counter;
import io.cistern.core.Counters;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Whole chunks of one segment, on their way to disk. */
public final class PendingWrite {
  private final SegmentFormat segment;
  private final int firstChunk;
  private final long fetchedAtMillis;
  private final Counters counters;
  private final AtomicReference<@Nullable List<ByteBuffer>> data;
  private final CompletableFuture<Boolean> kept = new CompletableFuture<>();

  PendingWrite(
      SegmentFormat segment,
      int firstChunk,
      List<ByteBuffer> data,
      long fetchedAtMillis,
      Counters counters) {
    this.fetchedAtMillis = fetchedAtMillis;
    this.segment = segment;
    this.firstChunk = firstChunk;
    this.counters = counters;
    this.data = new AtomicReference<>(data);
  }

  /** Completes, never exceptionally, with whether the bytes reached the disk. */
  public CompletableFuture<Boolean> kept() {
    return kept;
  }

  /** Gives up the write and frees its bytes, unless it has begun. */
  public void drop() {
    if (take() != null) {
      finish(false);
    }
  }

  SegmentFormat segment() {
    return segment;
  }

  /** When the bytes came from the origin, which is when their TTL began. */
  long fetchedAtMillis() {
    return fetchedAtMillis;
  }

  int firstChunk() {
    return firstChunk;
  }

  /** The bytes, for the one caller that must then {@link #finish}. */
  @Nullable List<ByteBuffer> take() {
    return data.getAndSet(null);
  }

  void finish(boolean written) {
    if (!written) {
      counters.increment(Counter.DROPPED_FILLS);
    }
    kept.complete(written);
  }
}
