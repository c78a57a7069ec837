package io.cistern.core.store;

import static io.cistern.core.store.SegmentFormat.CHUNK;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Copies segments to the volume on which they now belong, so that a sweep need not evict what would
 * fit on a disk that has been added or has come back.
 */
final class Mover {
  private final LongFunction<@Nullable Volume> homes;
  private final StoreContext context;

  /** Two writers that moved towards each other would each wait for the other. */
  private final ReentrantLock moving = new ReentrantLock();

  /** {@code homes} gives the writable volume for a placement. */
  Mover(LongFunction<@Nullable Volume> homes, StoreContext context) {
    this.homes = homes;
    this.context = context;
  }

  /** Returns the residents that are now at home too: enough to free these bytes, if there are. */
  List<Resident> copyHome(Volume from, List<Resident> residents, long bytes, Runnable progress) {
    List<Resident> copied = new ArrayList<>();
    if (!moving.tryLock()) {
      return copied;
    }
    try {
      long left = bytes;
      for (int i = 0; i < residents.size() && left > 0; i++) {
        Resident resident = residents.get(i);
        Volume home = homes.apply(resident.placement());
        if (home != null && home != from && !resident.damaged() && copy(resident, from, home)) {
          copied.add(resident);
          left -= resident.charge();
        }
        progress.run();
      }
    } catch (IOException e) {
      // The sweep evicts instead.
    } finally {
      moving.unlock();
    }
    return copied;
  }

  private boolean copy(Resident resident, Volume from, Volume home) throws IOException {
    SegmentFormat format;
    try (InputStream in =
        Files.newInputStream(
            from.folder().leaf(resident.leaf()).resolve(resident.fileName()), NOFOLLOW_LINKS)) {
      format = SegmentFormat.ofHeader(ByteBuffer.wrap(in.readNBytes(CHUNK)));
    }
    ReadBuffer buffer = new ReadBuffer(ByteBuffer.allocate(16 * CHUNK), -1);
    Segment segment = format == null ? null : Segment.open(from, format, buffer, context);
    if (format == null || segment == null) {
      return false;
    }
    List<CompletableFuture<Boolean>> kept = new ArrayList<>();
    try {
      for (int chunk = 0; chunk < format.chunks(); chunk++) {
        ByteBuffer run = readRun(segment, format, chunk, buffer);
        if (run.hasRemaining()) {
          PendingWrite write =
              new PendingWrite(
                  format, chunk, List.of(run), segment.filledAtMillis(), context.counters());
          chunk += SegmentFormat.chunksIn(run.remaining()) - 1;
          kept.add(write.kept());
          home.writer().write(write);
        }
      }
    } finally {
      segment.retire();
    }
    if (!Deadline.await(kept) || !kept.stream().allMatch(CompletableFuture::join)) {
      throw new IOException(home.folder().dir() + " is not taking writes");
    }
    if (resident.hitAtMillis() != 0) {
      home.writer().noteHit(format, resident.hitAtMillis());
    }
    return true;
  }

  /** The chunks from this one up to the first that is absent or fails its check. */
  private static ByteBuffer readRun(
      Segment segment, SegmentFormat format, int first, ReadBuffer buffer) throws IOException {
    int end = first;
    while (end < format.chunks() && segment.has(end)) {
      end++;
    }
    int from = first * CHUNK;
    ByteBuffer run = ByteBuffer.allocate(Math.min(end * CHUNK, format.dataBytes()) - from);
    boolean sound = true;
    while (sound && run.hasRemaining()) {
      sound = segment.read(from + run.position(), run, run.remaining(), buffer) > 0;
    }
    return run.flip();
  }
}
