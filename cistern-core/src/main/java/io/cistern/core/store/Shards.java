package io.cistern.core.store;

import static io.cistern.core.store.SegmentFormat.LEAVES;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cistern.core.Counter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Keeps one volume within its share: whoever would overfill a shard sweeps it first.
 *
 * <p>Files lie in 1,024 fixed leaf folders. A shard is a run of leaves worth 0.5 to 1 GiB, so a
 * sweep's cost does not grow with the cache, and a new capacity regroups leaves without moving a
 * file. Only the volume's writer thread calls this.
 */
final class Shards {
  static final Pattern TALLY_NAME = Pattern.compile("\\d{1,4}-\\d{1,4}");

  /** Large enough that uneven hashing does not evict from a cache that is 60% full. */
  private static final long SMALLEST_SHARD = 128L * SegmentFormat.SEGMENT;

  /** For the upper folders and the small files beside them. */
  private static final long OVERHEAD = 256 << 10;

  private static final Duration SWEEP_PATIENCE = Duration.ofSeconds(1);
  private static final long REMEASURE_MILLIS = Duration.ofDays(1).toMillis();

  private final Volume volume;
  private final Mover mover;
  private final StoreContext context;
  private final Runnable progress;
  private final long shareBytes;
  private final int count;
  private final long budgetBytes;
  private final Random random = new Random();

  /** Counts {@code progress} for each file, so that a long sweep is not taken for a stall. */
  Shards(Volume volume, Mover mover, StoreContext context, long shareBytes, Runnable progress) {
    this.mover = mover;
    this.volume = volume;
    this.context = context;
    this.progress = progress;
    this.shareBytes = shareBytes;
    this.count =
        (int) Math.max(1, Math.min(LEAVES, Long.highestOneBit(shareBytes / SMALLEST_SHARD)));
    this.budgetBytes = Math.max(OVERHEAD, shareBytes - OVERHEAD) / count;
    // Writes charged to these tallies are missing from those of any other grouping.
    String[] names = tallies(volume.folder()).toFile().list();
    for (String name : names == null ? new String[0] : names) {
      if (TALLY_NAME.matcher(name).matches() && !name.startsWith(count + "-")) {
        tallies(volume.folder()).resolve(name).toFile().delete();
      }
    }
  }

  static Path tallies(VolumeFolder folder) {
    return folder.root().resolve("tallies");
  }

  long shareBytes() {
    return shareBytes;
  }

  int count() {
    return count;
  }

  /** The most to write on one charge. Racing writers overshoot by at most this much each. */
  long stepBytes() {
    return Math.max(4, budgetBytes / 128 / SegmentFormat.CHUNK) * SegmentFormat.CHUNK;
  }

  /** Makes room in the leaf's shard, and charges it for a write that is about to happen. */
  void charge(int leaf, long bytes) throws IOException {
    int shard = shardOf(leaf);
    long maxAge = context.ttlMillis() > 0 ? context.ttlMillis() : REMEASURE_MILLIS;
    sweepIf(
        shard,
        tally ->
            tally.usedBytes() + bytes > budgetBytes
                || isOlder(tally, Math.min(maxAge, REMEASURE_MILLIS)),
        Math.min(lowWater(), budgetBytes - bytes));
    Tally.charge(tallyFile(shard), bytes);
  }

  /** Gives back a tenth of the leaf's shard, to a disk that is short of space or inodes. */
  void shrink(int leaf) throws IOException {
    List<Resident> residents = residentsOf(shardOf(leaf));
    EvictionOrder order = new EvictionOrder(budgetBytes, context.expiredBeforeMillis(), 0);
    evict(order.victims(residents, EvictionOrder.chargeOf(residents) / 10 * 9, random));
  }

  /** Sweeps a shard that nobody is writing to, if the capacity fell or the TTL has passed. */
  void tidy(int shard) throws IOException {
    long ttl = context.ttlMillis();
    sweepIf(
        shard,
        tally -> tally.usedBytes() > budgetBytes || (ttl > 0 && isOlder(tally, ttl)),
        lowWater());
  }

  private void sweepIf(int shard, Predicate<Tally> due, long targetBytes) throws IOException {
    Path file = tallyFile(shard);
    if (!due.test(Tally.read(file))) {
      return;
    }
    try (Claim unused = volume.locks().lock(LockFile.FIRST_SWEEP + shard, SWEEP_PATIENCE)) {
      progress.run();
      Tally before = Tally.read(file);
      if (!due.test(before)) {
        return;
      }
      if (before.wornOut(budgetBytes)) {
        before = before.renewed();
        volume.folder().makeFolders(tallies(volume.folder()));
        volume.folder().replace(file, before.header());
      }
      // Opened first: should this process be stopped for long, it updates no successor's file.
      try (FileChannel tally = FileChannel.open(file, WRITE, NOFOLLOW_LINKS)) {
        List<Resident> residents = residentsOf(shard);
        long used = EvictionOrder.chargeOf(residents);
        List<Resident> moved = mover.copyHome(volume, residents, used - targetBytes, progress);
        used -= evict(moved);
        residents.removeAll(Set.copyOf(moved));
        EvictionOrder order =
            new EvictionOrder(
                budgetBytes, context.expiredBeforeMillis(), before.lapsedBeforeMillis());
        used -= evict(order.victims(residents, targetBytes, random));
        Tally after = before.swept(used, budgetBytes, shareBytes, context.clock().millis());
        VolumeFolder.writeFully(tally, after.header(), 0);
      }
    }
  }

  private List<Resident> residentsOf(int shard) {
    context.counters().increment(Counter.SWEEPS);
    List<Resident> residents = new ArrayList<>();
    ByteBuffer head = ByteBuffer.allocate(SegmentFormat.HEAD_BYTES);
    int leaves = LEAVES / count;
    for (int leaf = shard * leaves; leaf < (shard + 1) * leaves; leaf++) {
      Resident.scan(
          volume.folder(),
          leaf,
          head,
          resident -> {
            residents.add(resident);
            progress.run();
          });
    }
    return residents;
  }

  private long evict(List<Resident> victims) throws IOException {
    for (Resident victim : victims) {
      Path leaf = volume.folder().leaf(victim.leaf());
      VolumeFolder.remove(leaf.resolve(victim.fileName()));
      if (Files.isDirectory(leaf, NOFOLLOW_LINKS)) {
        leaf.toFile().delete(); // Succeeds only once it is empty.
      }
      context.counters().add(Counter.EVICTED_BYTES, victim.dataBytes());
      progress.run();
    }
    return EvictionOrder.chargeOf(victims);
  }

  private boolean isOlder(Tally tally, long millis) {
    return Math.abs(context.clock().millis() - tally.sweptAtMillis()) > millis;
  }

  private long lowWater() {
    return budgetBytes / 10 * 9;
  }

  private int shardOf(int leaf) {
    return leaf / (LEAVES / count);
  }

  private Path tallyFile(int shard) {
    return tallies(volume.folder()).resolve(count + "-" + shard);
  }
}
