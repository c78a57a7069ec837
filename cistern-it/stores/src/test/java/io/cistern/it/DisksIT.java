package io.cistern.it;

import static io.cistern.it.Content.KIB;
import static io.cistern.it.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.cistern.core.Counter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Disks that fill up, turn read-only, fail and stall, and then come back. */
class DisksIT extends NodeTest {
  /** The prefix that runs a command where this test's own disks are mounted. */
  private List<String> inside;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cat /dev/zero > \"$0\"/hog/data",
        "i=0; while touch \"$0\"/hog/$i; do i=$((i+1)); done; false"
      })
  void aDiskOutOfSpaceOrInodesCostsOnlyHitsUntilItIsFreed(String fillUp) throws Exception {
    mount(dir, "size=32m,nr_inodes=200");
    Worker early = workerInside("fs.cistern.capacity=24m");
    assertThat(early.caches(fresh(KIB))).isTrue();
    Machine.run(inside, "mkdir", dir + "/hog");

    // The cache gives back what it holds, so the hog needs a second helping.
    for (int helping = 0; helping < 2; helping++) {
      assertThat(Machine.attempt(Machine.join(inside, "sh", "-c", fillUp, dir.toString())).output())
          .contains("No space left");
      early.run("read-all", fresh(MIB), 10);
    }
    Worker late = workerInside("fs.cistern.capacity=24m");
    late.run("read-all", fresh(MIB), 10);

    for (Worker worker : List.of(early, late)) {
      assertThat(worker.count(Counter.DISK_FULL) + worker.count(Counter.WRITE_ERRORS)).isPositive();
      assertThat(worker.count(Counter.DROPPED_FILLS)).isPositive();
    }
    Machine.run(inside, "rm", "-r", dir + "/hog");
    for (Worker worker : List.of(early, late)) {
      Threads.await("caching resumes", () -> worker.caches(fresh(MIB)));
      assertThat(worker.logLines("WARN")).hasSize(1).first().asString().contains(dir.toString());
    }
  }

  @Test
  void aCapacityLargerThanTheDiskLeavesAFloorFreeAndKeepsCaching() throws Exception {
    mount(dir, "size=64m");
    Worker worker = workerInside("fs.cistern.capacity=1g");

    worker.run("read-all", fresh(512 * KIB), 400);

    String free = Machine.run(inside, "df", "--output=avail", "-k", dir.toString());
    assertThat(Long.parseLong(free.replaceAll("\\D", ""))).isBetween(1024L, 16 * 1024L);
    Threads.await("it caches", () -> worker.caches(fresh(100 * KIB)));
  }

  @Test
  void disksAreFilledInProportionToTheirSize() throws Exception {
    Path large = temp.resolve("large");
    mount(dir, "size=32m");
    mount(large, "size=128m");
    Worker worker = workerInside("fs.cistern.dirs=" + dir + "," + large, "fs.cistern.capacity=50%");

    worker.run("read-all", fresh(KIB), 1000);

    assertThat(Machine.run(inside, "find", dir.toString(), "-name", "*.seg").lines().count())
        .isBetween(140L, 260L);
    assertThat(worker.logLines("INFO").get(0)).contains("80.0 MiB");
  }

  @Test
  void aReadOnlyDiskStillServesHitsWhileTheOtherTakesTheFills() throws Exception {
    Path other = temp.resolve("other");
    mount(dir, "size=128m");
    mount(other, "size=128m");
    Worker worker = workerInside("fs.cistern.dirs=" + dir + "," + other, "fs.cistern.capacity=80%");
    Content before = fresh(100 * KIB);
    worker.run("read-all", before, 30);

    remount(dir, "ro");
    Content during = fresh(100 * KIB);
    worker.run("read-all", during, 30);

    assertThat(worker.count(Counter.WRITE_ERRORS)).isPositive();
    assertThat(worker.run("read-all", before, 30)).isZero();
    Threads.await("all of it is cached", () -> worker.run("read-all", during, 30) == 0);
    remount(dir, "rw");
    awaitNewSegmentIn(dir, worker);
    assertThat(worker.logLines("WARN")).hasSize(1).first().asString().contains("Read-only");
  }

  @Test
  void aFailedDiskIsLeftOutUntilItReturnsWithItsData() throws Exception {
    Path other = temp.resolve("other");
    Worker worker = engineWorker("fs.cistern.dirs=" + dir + "," + other);
    Content before = fresh(100 * KIB);
    worker.run("read-all", before, 30);
    Content untouched = fresh(100 * KIB);
    worker.run("read-all", untouched, 30);

    Path away = Files.move(dir, temp.resolve("away"));
    Files.writeString(dir, "every call on a path below this now fails");
    assertThat(worker.run("read-all", before, 30)).isPositive();
    Threads.await("the other disk has it all", () -> worker.run("read-all", before, 30) == 0);

    Machine.run("sh", "-c", "rm \"$0\" && mv -T \"$1\" \"$0\"", dir.toString(), away.toString());
    awaitNewSegmentIn(dir, worker);
    assertThat(worker.run("read-all", untouched, 30)).isZero();
    assertThat(worker.logLines("WARN")).hasSize(1);
  }

  @Test
  void newReadsAvoidADiskOnWhichAReadHasStalled() throws Exception {
    Path other = temp.resolve("other");
    Source cache = closeLater(new EngineSource(settings("fs.cistern.dirs=" + dir + "," + other)));
    Content family = fresh(100 * KIB);
    cache.readAll(family, 30);
    List<Path> pipes = Machine.segments(dir);
    stall(pipes);

    Future<?> stuck = Threads.start(() -> cache.readAll(family, 30));
    Threads.await("the stall is noticed", () -> cache.count(Counter.STALLS) == 1);
    cache.readAll(family, 30);
    long fetched = cache.count(Counter.ORIGIN_BYTES);
    cache.readAll(family, 30);

    assertThat(cache.count(Counter.ORIGIN_BYTES)).as("the other disk took over").isEqualTo(fetched);
    assertThat(stuck).as("a read already in the kernel cannot be called back").isNotDone();
    unstall(pipes);
    stuck.get();
    Threads.await(
        "the disk is used again",
        () -> {
          cache.readWhole(fresh(KIB));
          return !Machine.segments(dir).isEmpty();
        });
  }

  @Test
  void aDiskOnWhichWritesStallHoldsUpNoReaderAndStillServesHits() throws Exception {
    Worker worker = engineWorker("fs.cistern.memory=16m");
    Content before = fresh(MIB);
    worker.read(before);
    List<Path> pipes = List.of(dir.resolve("cistern-v1/tallies/1-0"));
    stall(pipes);

    worker.run("read-all", fresh(8 * MIB), 10);

    assertThat(worker.count(Counter.STALLS)).isOne();
    assertThat(worker.count(Counter.DROPPED_FILLS)).isPositive();
    assertThat(worker.read(before)).isZero();
    unstall(pipes);
    Threads.await("caching resumes", () -> worker.caches(fresh(MIB)));
  }

  /** Opening a named pipe blocks in the kernel, as a call on a hung disk does. */
  private static void stall(List<Path> files) throws Exception {
    for (Path file : files) {
      Path pipe = file.resolveSibling("pipe");
      Machine.run("mkfifo", pipe.toString());
      Files.move(pipe, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private static void unstall(List<Path> pipes) throws IOException {
    for (Path pipe : pipes) {
      try (var unused = new RandomAccessFile(pipe.toFile(), "rw")) {
        Files.delete(pipe);
      }
    }
  }

  private void awaitNewSegmentIn(Path folder, Worker worker) throws Exception {
    List<String> find = List.of("find", folder.toString(), "-name", "*.seg");
    List<String> command =
        inside == null ? find : Machine.join(inside, find.toArray(String[]::new));
    long before = Machine.run(command).lines().count();
    Threads.await(
        "the disk is used again",
        () -> worker.read(fresh(KIB)) > 0 && Machine.run(command).lines().count() > before);
  }

  private Worker workerInside(String... entries) throws IOException {
    return worker(Worker.Launch.USUAL.under(inside), settings(entries));
  }

  /** The kernel refuses while a file is open for writing, as the lock file is for a moment. */
  private void remount(Path folder, String mode) throws Exception {
    List<String> command =
        Machine.join(inside, "mount", "-o", "remount," + mode, folder.toString());
    Threads.await("it is remounted", () -> Machine.attempt(command).status() == 0);
  }

  /** Mounts a small disk in a namespace that ends with the test. */
  private void mount(Path folder, String options) throws Exception {
    if (inside == null) {
      Machine.require(
          Machine.attempt(List.of("unshare", "-rm", "nsenter", "-V")).status() == 0,
          "unshare and nsenter, to mount small disks");
      Process holder = new ProcessBuilder("unshare", "-rm", "sh", "-c", "echo ready; cat").start();
      closeLater(() -> holder.getOutputStream().close());
      assertThat(holder.inputReader().readLine()).isEqualTo("ready");
      inside = List.of("nsenter", "-t", "" + holder.pid(), "-U", "-m", "--preserve-credentials");
    }
    Files.createDirectories(folder);
    Machine.run(inside, "mount", "-t", "tmpfs", "-o", options, "tmpfs", folder.toString());
  }
}
