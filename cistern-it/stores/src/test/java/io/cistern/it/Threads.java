package io.cistern.it;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Starting and awaiting work. */
final class Threads {
  /** The longest that a recovery may take. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  interface Numbered {
    void run(int number) throws Exception;
  }

  interface Work {
    void run() throws Exception;
  }

  private Threads() {}

  static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "test");
    thread.setDaemon(true);
    return thread;
  }

  static Future<?> start(Work work) {
    FutureTask<?> task =
        new FutureTask<>(
            () -> {
              work.run();
              return null;
            });
    daemon(task).start();
    return task;
  }

  /** Starts them together, and throws if any of them does. */
  static void run(int count, Numbered work) throws Exception {
    CyclicBarrier start = new CyclicBarrier(count);
    List<Future<?>> all = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      all.add(
          start(
              () -> {
                start.await();
                work.run(number);
              }));
    }
    for (Future<?> each : all) {
      each.get();
    }
  }

  /** Whether any of Cistern's fills is running in this JVM. */
  static boolean isFetching() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> frame.getClassName().endsWith(".FillTask"));
  }

  /** Polls for a state that no event announces. */
  static void await(String what, Callable<Boolean> reached) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!reached.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Gave up waiting until " + what);
      }
      Thread.sleep(20);
    }
  }
}
