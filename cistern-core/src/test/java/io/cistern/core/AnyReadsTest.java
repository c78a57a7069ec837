package io.cistern.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.cistern.core.ObjectReader.Range;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any sequence of reads and seeks, under eviction and damage, gives the plain bytes. */
class AnyReadsTest {
  private static final int[] EDGES = {0, 1, 4096, 65_536, 4 << 20, 8 << 20};

  @TempDir Path dir;

  private Random random;
  private ArrayOrigin origin;
  private ObjectReader reader;
  private Cursor cursor;
  private long position;

  static IntStream seeds() {
    return IntStream.range(0, 12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void equalsThePlainBytes(int seed) throws Exception {
    random = new Random(seed * 7919L);
    Map<String, String> typed =
        Map.of(
            Settings.DIRS,
            seed % 3 == 0 ? dir + "/a," + dir + "/b" : dir.toString(),
            Settings.CAPACITY,
            "8m",
            Settings.MEMORY,
            seed % 2 == 0 ? "8m" : "64m",
            Settings.PAGE_SIZE,
            (4 << random.nextInt(9)) + "k");
    try (Cache cache = Cache.open(Settings.parse(typed, warning -> {}), 8, ArrayOrigin.SILENT)) {
      for (int object = 0; object < 8; object++) {
        origin =
            ArrayOrigin.random(random, object % 2 == 0 ? nearAnEdge() : random.nextInt(10 << 20));
        for (int open = 0; open < 4; open++) {
          ReadHint.Order order = List.of(ReadHint.Order.values()).get(random.nextInt(3));
          ReadHint hint = new ReadHint(order, random.nextBoolean() ? offset() : Long.MAX_VALUE);
          reader = cache.read(origin.version("same name", "v" + object), origin, hint);
          cursor = reader.newCursor();
          position = 0;
          for (int step = 0; step < 60; step++) {
            step(cache);
            assertThat(cursor.position()).isEqualTo(position);
          }
          cursor.unbuffer();
          reader.close();
        }
      }
      readOverCertainDamage(cache);
      assertThat(List.of(Counter.HIT_BYTES, Counter.EVICTED_BYTES, Counter.DAMAGED_SEGMENTS))
          .allMatch(counter -> cache.counters().get(counter) > 0, "happened");
      assertThat(cache.counters().get(Counter.ORIGIN_ERRORS)).isZero();
    }
  }

  private void step(Cache cache) throws Exception {
    switch (random.nextInt(13)) {
      case 0 -> moveTo(offset());
      case 1 -> moveTo(Math.max(0, position + random.nextInt(9000) - 3000));
      case 2 -> {
        for (int i = random.nextInt(5000); i >= 0; i--) {
          boolean more = position < origin.bytes.length;
          int expected = more ? origin.bytes[(int) position++] & 0xFF : -1;
          assertThat(cursor.read()).isEqualTo(expected);
        }
      }
      case 3, 4, 5, 6 -> {
        ByteBuffer into = buffer(size());
        position += check(position, into, into.remaining(), cursor.read(into));
      }
      case 7, 8 -> {
        long at = offset();
        ByteBuffer into = buffer(size());
        check(at, into, into.remaining(), reader.read(at, into));
      }
      case 9 -> readRanges();
      case 10 -> damage();
      case 11 -> crowdOut(cache);
      default -> {
        cursor.unbuffer();
        reader.unbuffer();
      }
    }
  }

  /** Sweeps pick victims at random, so the steps' damage may all be evicted before it is read. */
  private void readOverCertainDamage(Cache cache) throws IOException {
    origin = ArrayOrigin.random(random, 100_000);
    for (int pass = 0; pass < 2; pass++) {
      try (ObjectReader whole = cache.read(origin.version("last", "v"), origin, ReadHint.NONE)) {
        ByteBuffer into = buffer(origin.bytes.length);
        check(0, into, into.remaining(), whole.read(0, into));
      }
      List<File> files = new ArrayList<>();
      collectSegments(dir.toFile(), files);
      for (File each : files) {
        try (RandomAccessFile file = new RandomAccessFile(each, "rw")) {
          file.seek(file.length() / 2);
          file.write(new byte[8]);
        }
      }
    }
  }

  /** Another reader's fills make the cache evict. */
  private void crowdOut(Cache cache) throws IOException {
    ArrayOrigin other = new ArrayOrigin(new byte[size()], true);
    ObjectVersion version = other.version("other" + random.nextLong(), "v");
    try (ObjectReader filler = cache.read(version, other, ReadHint.NONE)) {
      filler.read(0, ByteBuffer.allocate(other.bytes.length));
    }
  }

  private void moveTo(long target) {
    position = target;
    cursor.seek(target);
  }

  private void readRanges() throws Exception {
    List<Range> ranges = new ArrayList<>();
    for (long at = offset() / 2, length = size();
        at + length <= origin.bytes.length && ranges.size() < 20;
        at += length + size(), length = size()) {
      ranges.add(new Range(at, buffer((int) length)));
    }
    List<Integer> lengths = ranges.stream().map(range -> range.into().remaining()).toList();
    List<Integer> delivered = new ArrayList<>();
    reader.readRanges(ranges, delivered::add).get();
    assertThat(delivered).isEqualTo(IntStream.range(0, ranges.size()).boxed().toList());
    for (int i = 0; i < ranges.size(); i++) {
      check(ranges.get(i).position(), ranges.get(i).into(), lengths.get(i), lengths.get(i));
    }
  }

  /** Returns how many bytes were due. */
  private int check(long at, ByteBuffer into, int asked, int answer) {
    int due = (int) Math.max(0, Math.min(asked, origin.bytes.length - at));
    assertThat(answer).isEqualTo(due == 0 && asked > 0 ? -1 : due);
    ByteBuffer expected = ByteBuffer.allocate(into.capacity());
    if (due > 0) {
      expected.put(3, origin.bytes, (int) at, due);
    }
    assertThat(into.position()).isEqualTo(3 + due);
    assertThat(into.clear().mismatch(expected)).as("of %d bytes at %d", asked, at).isEqualTo(-1);
    return due;
  }

  private void damage() {
    List<File> files = new ArrayList<>();
    collectSegments(dir.toFile(), files);
    if (files.isEmpty()) {
      return;
    }
    File victim = files.get(random.nextInt(files.size()));
    File other = files.get(random.nextInt(files.size()));
    int kind = random.nextInt(6);
    double where = random.nextBoolean() ? random.nextDouble() : random.nextDouble() / 1000;
    byte[] junk = new byte[size()];
    if (kind == 2) {
      random.nextBytes(junk);
    }
    try (RandomAccessFile file = new RandomAccessFile(victim, "rw")) {
      long at = (long) (file.length() * where);
      switch (kind) {
        case 0 -> victim.delete();
        case 1 -> file.setLength(at);
        case 2, 3 -> {
          file.seek(at);
          file.write(junk, 0, (int) Math.min(junk.length, file.length() - at));
        }
        case 4 -> other.renameTo(victim);
        default -> {
          file.seek(at);
          int value = file.read();
          file.seek(at);
          file.write(value ^ 16);
        }
      }
    } catch (IOException | IndexOutOfBoundsException evicted) {
      // A sweep got there first.
    }
  }

  private static void collectSegments(File folder, List<File> into) {
    File[] entries = folder.listFiles();
    if (entries != null) {
      Arrays.sort(entries);
      Arrays.stream(entries).forEach(entry -> collectSegments(entry, into));
    } else if (folder.getName().endsWith(".seg")) {
      into.add(folder);
    }
  }

  private ByteBuffer buffer(int length) {
    ByteBuffer whole =
        random.nextInt(8) == 0
            ? ByteBuffer.allocateDirect(length + 6)
            : ByteBuffer.allocate(length + 6);
    return whole.position(3).limit(3 + length);
  }

  private int size() {
    return random.nextInt(1 << random.nextInt(22));
  }

  private long offset() {
    return switch (random.nextInt(4)) {
      case 0 -> nearAnEdge();
      case 1 -> Math.max(0, origin.bytes.length + 2 - size());
      default -> random.nextInt(origin.bytes.length + 1);
    };
  }

  private int nearAnEdge() {
    return Math.max(0, EDGES[random.nextInt(EDGES.length)] + random.nextInt(3) - 1);
  }
}
