package io.cistern.core.store;

import static io.cistern.core.store.SegmentFormat.LEAVES;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.cistern.core.NodeStatus;
import io.cistern.core.Settings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** A read-only look at one volume, from outside the processes that use it. */
public record Census(NodeStatus.Folder folder, Map<String, Long> counts) {
  private static final long SCAN_NANOS = Duration.ofSeconds(3).toNanos();

  public static List<Census> of(Settings settings) {
    List<Path> dirs = settings.dirs();
    DiskShares shares = new DiskShares(settings.capacity(), dirs.size());
    for (int i = 0; i < dirs.size(); i++) {
      try {
        shares.measure(i, nearestExisting(dirs.get(i)));
      } catch (IOException | UnsupportedOperationException e) {
        // Its problem is reported below.
      }
    }
    List<Census> all = new ArrayList<>();
    for (int i = 0; i < dirs.size(); i++) {
      VolumeFolder folder = new VolumeFolder(dirs.get(i), settings.groupShared());
      try {
        all.add(take(folder, shares.shareBytes(i), SCAN_NANOS / dirs.size()));
      } catch (IOException | UnsupportedOperationException e) {
        all.add(
            new Census(
                new NodeStatus.Folder(folder.dir(), Volume.describe(e), 0, 0, 0, 0, false),
                Map.of()));
      }
    }
    return all;
  }

  private static Census take(VolumeFolder folder, long shareBytes, long nanos) throws IOException {
    Path existing = nearestExisting(folder.root());
    if (Files.exists(folder.root(), NOFOLLOW_LINKS)) {
      folder.check();
    } else if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      throw new IOException(existing + " is not a folder that this user may write to");
    }
    // Leaves are hash buckets, so the first few are a fair sample of a cache too large to scan.
    LongSummaryStatistics data = new LongSummaryStatistics();
    ByteBuffer head = ByteBuffer.allocate(SegmentFormat.HEAD_BYTES);
    long deadline = System.nanoTime() + nanos;
    int scanned = 0;
    do {
      Resident.scan(folder, scanned++, head, resident -> data.accept(resident.dataBytes()));
    } while (scanned < LEAVES && System.nanoTime() - deadline < 0);
    long segments = data.getCount() * LEAVES / scanned;
    long dataBytes = data.getSum() * LEAVES / scanned;
    return new Census(
        new NodeStatus.Folder(
            folder.dir(),
            null,
            appliedShare(folder, shareBytes),
            dataBytes + segments * SegmentFormat.FILE_CHARGE,
            dataBytes,
            segments,
            scanned < LEAVES),
        CounterFile.read(folder));
  }

  private static long appliedShare(VolumeFolder folder, long otherwise) throws IOException {
    long share = otherwise;
    long newest = 0;
    String[] names = Shards.tallies(folder).toFile().list();
    for (String name : names == null ? new String[0] : names) {
      if (Shards.TALLY_NAME.matcher(name).matches()) {
        Tally tally = Tally.read(Shards.tallies(folder).resolve(name));
        if (tally.sweptAtMillis() > newest) {
          newest = tally.sweptAtMillis();
          share = tally.shareBytes();
        }
      }
    }
    return share;
  }

  private static Path nearestExisting(Path path) {
    Path parent = path.getParent();
    return parent == null || Files.exists(path) ? path : nearestExisting(parent);
  }
}
