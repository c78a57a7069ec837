package io.cistern.core.store;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Bounds the segment files that a process keeps open, by closing the oldest. */
final class OpenSegments {
  static final int MOST = 1024;

  /** A segment's tags and header. */
  private static final int BYTES_EACH = 6 << 10;

  private final int limit;
  private final Map<Segment, Table> tables = new LinkedHashMap<>();

  OpenSegments(long memoryBytes) {
    limit = (int) Math.min(MOST, memoryBytes / BYTES_EACH);
  }

  /** One object's open segments, found without a lock. */
  final class Table {
    private final AtomicReferenceArray<@Nullable Segment> slots;

    Table(long segments) {
      slots =
          new AtomicReferenceArray<>((int) Long.highestOneBit(Math.min(MOST, 2 * segments + 1)));
    }

    @Nullable Segment get(long index) {
      Segment segment = slots.get(slotOf(index));
      return segment != null && segment.index() == index ? segment : null;
    }

    void put(Segment segment) {
      Map.Entry<Segment, Table> oldest = null;
      Segment replaced;
      synchronized (tables) {
        replaced = slots.getAndSet(slotOf(segment.index()), segment);
        tables.remove(replaced);
        tables.put(segment, this);
        if (tables.size() > limit) {
          Iterator<Map.Entry<Segment, Table>> entries = tables.entrySet().iterator();
          oldest = Map.Entry.copyOf(entries.next());
          entries.remove();
        }
      }
      if (replaced != null) {
        replaced.retire();
      }
      if (oldest != null) {
        oldest.getValue().remove(oldest.getKey());
      }
    }

    void remove(Segment segment) {
      synchronized (tables) {
        slots.compareAndSet(slotOf(segment.index()), segment, null);
        tables.remove(segment);
      }
      segment.retire();
    }

    void clear() {
      for (int slot = 0; slot < slots.length(); slot++) {
        Segment segment = slots.get(slot);
        if (segment != null) {
          remove(segment);
        }
      }
    }

    private int slotOf(long index) {
      return (int) index & (slots.length() - 1);
    }
  }
}
