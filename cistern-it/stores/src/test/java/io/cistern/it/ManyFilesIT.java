package io.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.cistern.core.Counter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A large cache costs a new process nothing. The benchmark has the times; this counts the work. */
@Tag("slow")
class ManyFilesIT extends NodeTest {
  private static final String CAPACITY = "fs.cistern.capacity=8g";

  @Test
  void aProcessStartsOn200000FilesWithoutReadingThemAndIdlesWithoutIo() throws Exception {
    Machine.requireProc();
    Content first = fresh(100);
    Worker onEmpty = engineWorker(CAPACITY);
    onEmpty.read(first);
    long readsOnEmpty = Machine.ioCount(onEmpty.pid(), "syscr");
    try (Source filler = new EngineSource(settings(CAPACITY))) {
      Threads.run(8, thread -> filler.readAll(new Content("t" + thread, 100), 25_000));
    }
    assertThat(Machine.segments(dir)).hasSize(200_001);

    List<Worker> idle = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      Worker worker = engineWorker(CAPACITY);
      assertThat(worker.read(first)).isZero();
      assertThat(Machine.ioCount(worker.pid(), "syscr")).isLessThan((long) (readsOnEmpty * 1.2));
      assertThat(worker.count(Counter.SWEEPS)).isZero();
      idle.add(worker);
    }

    // With no thread and no descriptor, nothing is left that could do I/O.
    for (Worker worker : idle) {
      Threads.await(
          "it is idle",
          () -> Machine.threadNames(worker.pid()).stream().noneMatch(n -> n.startsWith("cistern")));
      assertThat(Machine.descriptors(worker.pid())).noneMatch(n -> n.startsWith(dir.toString()));
    }
    assertThat(idle.get(0).caches(fresh(100))).isTrue();
    assertThat(idle.get(0).count(Counter.SWEEPS)).as("a fill needs no scan either").isZero();
  }
}
