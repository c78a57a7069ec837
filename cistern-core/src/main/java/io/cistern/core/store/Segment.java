package io.cistern.core.store;

import static io.cistern.core.store.SegmentFormat.CHUNK;
import static java.nio.file.StandardOpenOption.READ;

import io.cistern.core.Counter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * An open segment file, with the tags that it had when opened. Threads share it: each pins it for a
 * read, and the file closes once it is retired and the last pin has gone.
 */
final class Segment {
  /** A re-read this soon after the fill may be the same scan, passing a footer or a split's end. */
  private static final long SAME_SCAN_MILLIS = 30_000;

  private static final int TICKS_BETWEEN_RECORDS = 30_000 / Watchdog.TICK_MILLIS;

  private final Volume volume;
  private final SegmentFormat format;
  private final AsynchronousFileChannel channel;
  private final int[] tags;
  private final long filledAtMillis;
  private final AtomicInteger pins = new AtomicInteger(1);
  private final AtomicBoolean retired = new AtomicBoolean();

  // Only advice to the sweep, so races are harmless.
  private int bytesUntilHit;
  private int nextRecordTick;

  private Segment(
      Volume volume, SegmentFormat format, AsynchronousFileChannel channel, ByteBuffer head) {
    this.volume = volume;
    this.format = format;
    this.channel = channel;
    this.filledAtMillis = head.getLong(SegmentFormat.FILLED_AT);
    this.tags = new int[format.chunks()];
    int onDisk = Math.min(tags.length, (head.limit() - format.tagAt(0)) / Integer.BYTES);
    head.position(format.tagAt(0)).asIntBuffer().get(tags, 0, onDisk);
  }

  /** Returns null if the volume holds no sound, unexpired file of this segment. */
  static @Nullable Segment open(
      Volume volume, SegmentFormat format, ReadBuffer buffer, StoreContext context)
      throws IOException {
    Path path = volume.folder().segment(format);
    if (!path.toFile().exists()) {
      return null;
    }
    AsynchronousFileChannel channel;
    try {
      channel = InlineChannels.open(path, READ);
    } catch (NoSuchFileException evicted) {
      return null;
    }
    Segment segment = null;
    try {
      int read = buffer.read(channel, 0, format.tagAt(format.chunks()));
      if (!format.isHeader(buffer.bytes)) {
        context.counters().add(Counter.DAMAGED_SEGMENTS, read > 0 ? 1 : 0);
      } else if (buffer.bytes.getLong(SegmentFormat.FILLED_AT) >= context.expiredBeforeMillis()) {
        boolean proven = buffer.bytes.getLong(SegmentFormat.HIT_AT) != 0;
        segment = new Segment(volume, format, channel, buffer.bytes);
        if (!proven && context.clock().millis() - segment.filledAtMillis < SAME_SCAN_MILLIS) {
          segment.bytesUntilHit = segment.presentChunks() / 2 * CHUNK;
        }
      }
      return segment;
    } finally {
      if (segment == null) {
        InlineChannels.close(channel);
      }
    }
  }

  Volume volume() {
    return volume;
  }

  long index() {
    return format.index();
  }

  long filledAtMillis() {
    return filledAtMillis;
  }

  boolean has(int chunk) {
    return tags[chunk] != 0;
  }

  /**
   * Copies verified bytes from {@code offset}, whose chunk must be present, up to the first absent
   * chunk or as many as the buffer takes. Returns 0 if the file does not hold what its tags say.
   */
  int read(int offset, ByteBuffer into, int most, ReadBuffer buffer) throws IOException {
    int first = offset / CHUNK;
    int skip = offset % CHUNK;
    int wanted = skip + Math.min(most, buffer.bytes.capacity() - skip);
    int limit = Math.min(tags.length, first + SegmentFormat.chunksIn(wanted));
    int end = first + 1;
    while (end < limit && tags[end] != 0) {
      end++;
    }
    int length = Math.min(end * CHUNK, format.dataBytes()) - first * CHUNK;
    if (buffer.read(channel, format.chunkAt(first), length) < length) {
      return 0;
    }
    for (int chunk = first, at = 0; chunk < end; chunk++, at += CHUNK) {
      buffer.bytes.limit(Math.min(length, at + CHUNK));
      if (format.tag(chunk, buffer.bytes, buffer.crc) != tags[chunk]) {
        return 0;
      }
    }
    int count = Math.min(length, wanted) - skip;
    int position = into.position();
    into.put(position, buffer.bytes, skip, count).position(position + count);
    return count;
  }

  /** Checks every chunk and forgets those that fail. Call it before the segment is shared. */
  boolean forgetDamage(ReadBuffer buffer) throws IOException {
    boolean found = false;
    ByteBuffer discard = ByteBuffer.allocate(1);
    for (int chunk = 0; chunk < tags.length; chunk++) {
      buffer.watch(volume);
      if (has(chunk) && read(chunk * CHUNK, discard.clear(), 1, buffer) == 0) {
        tags[chunk] = 0;
        found = true;
      }
    }
    return found;
  }

  /** A sweep empties what it removes. */
  boolean wasEvicted() throws IOException {
    return channel.size() == 0;
  }

  /** Tells the sweep, now and then, that this segment is being read again. */
  void noteHit(int bytes, int tick) {
    if (bytesUntilHit > bytes) {
      bytesUntilHit -= bytes;
    } else if (tick >= nextRecordTick) {
      nextRecordTick = tick + TICKS_BETWEEN_RECORDS;
      volume.writer().recordHit(format);
    }
  }

  /** Returns false if the file has closed. */
  boolean pin() {
    for (int now = pins.get(); now > 0; now = pins.get()) {
      if (pins.compareAndSet(now, now + 1)) {
        return true;
      }
    }
    return false;
  }

  void unpin() {
    if (pins.decrementAndGet() == 0) {
      InlineChannels.close(channel);
    }
  }

  void retire() {
    if (retired.compareAndSet(false, true)) {
      unpin();
    }
  }

  private int presentChunks() {
    int present = 0;
    for (int tag : tags) {
      present += tag == 0 ? 0 : 1;
    }
    return present;
  }
}
