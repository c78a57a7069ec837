package io.cistern.core.store;

import static io.cistern.core.store.SegmentFormat.CHUNK;
import static io.cistern.core.store.SegmentFormat.FILE_CHARGE;
import static io.cistern.core.store.SegmentFormat.SEGMENT;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * What a sweep knows of one segment's file.
 *
 * @param placement equal for the same segment of all versions of an object
 * @param hitAtMillis zero if it was never read again
 * @param damaged whether its header is not the one that its name promises
 */
record Resident(
    int leaf,
    String fileName,
    long placement,
    long dataBytes,
    long filledAtMillis,
    long hitAtMillis,
    boolean damaged) {

  /** What it counts against the capacity. */
  long charge() {
    return FILE_CHARGE + dataBytes;
  }

  /** Reads the head of each segment in a leaf folder. Files with other names are not ours. */
  static void scan(VolumeFolder folder, int leaf, ByteBuffer head, Consumer<Resident> each) {
    Path dir = folder.leaf(leaf);
    String[] names = dir.toFile().list();
    for (String name : names == null ? new String[0] : names) {
      Path file = dir.resolve(name);
      if (!SegmentFormat.FILE_NAME.matcher(name).matches()
          || !Files.isRegularFile(file, NOFOLLOW_LINKS)) {
        continue;
      }
      try (FileChannel channel = FileChannel.open(file, READ, NOFOLLOW_LINKS)) {
        channel.read(head.clear().limit(SegmentFormat.HEAD_BYTES), 0);
        head.flip();
        each.accept(
            isSound(head, name) ? parse(leaf, name, head) : unsound(leaf, name, channel.size()));
      } catch (IOException e) {
        // Unless another sweep just took it, it cannot be read, and so should go.
        long size = file.toFile().length();
        if (size > 0) {
          each.accept(unsound(leaf, name, size));
        }
      }
    }
  }

  private static boolean isSound(ByteBuffer head, String name) {
    return head.limit() >= SegmentFormat.NAMES_AT
        && head.getInt(0) == SegmentFormat.MAGIC
        && name.equals(
            SegmentFormat.fileName(
                head.getLong(SegmentFormat.KEY_AT),
                head.getLong(SegmentFormat.KEY_AT + Long.BYTES),
                head.getLong(SegmentFormat.INDEX_AT)));
  }

  private static Resident parse(int leaf, String name, ByteBuffer head) {
    long index = head.getLong(SegmentFormat.INDEX_AT);
    long rest = head.getLong(SegmentFormat.LENGTH_AT) - index * SEGMENT;
    int tagsAt = Short.toUnsignedInt(head.getShort(SegmentFormat.HEADER_LENGTH_AT));
    int chunks = SegmentFormat.chunksIn((int) Math.max(0, Math.min(SEGMENT, rest)));
    int tagsEnd = Math.min(tagsAt + chunks * Integer.BYTES, head.limit() & ~3);
    long present = 0;
    for (int at = tagsAt & ~3; at < tagsEnd; at += Integer.BYTES) {
      present += head.getInt(at) == 0 ? 0 : CHUNK;
    }
    return new Resident(
        leaf,
        name,
        ObjectKey.mix(head.getLong(SegmentFormat.NAME_HASH_AT), index),
        present,
        head.getLong(SegmentFormat.FILLED_AT),
        head.getLong(SegmentFormat.HIT_AT),
        false);
  }

  /** An empty file may be one that a writer has only just made: it is new, not damaged. */
  private static Resident unsound(int leaf, String name, long size) {
    return new Resident(leaf, name, name.hashCode(), size, Long.MAX_VALUE, 0, size > 0);
  }
}
