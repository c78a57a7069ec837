package io.cistern.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the tests ask of the operating system. */
final class Machine {
  record Outcome(int status, String output) {}

  private Machine() {}

  /** Skips a test that this machine cannot run, except in CI, where that is a failure. */
  static void require(boolean present, String what) {
    if (System.getenv("CI") != null) {
      assertThat(present).as("CI needs " + what).isTrue();
    }
    assumeTrue(present, "needs " + what);
  }

  static void requireProc() {
    require(Files.isDirectory(Path.of("/proc/self/fd")), "Linux's /proc");
  }

  static Outcome attempt(List<String> command) throws InterruptedException {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Outcome(process.waitFor(), output);
    } catch (IOException e) {
      return new Outcome(-1, e.toString());
    }
  }

  static String run(List<String> prefix, String... command) throws InterruptedException {
    Outcome outcome = attempt(join(prefix, command));
    assertThat(outcome.status()).as("%s: %s", List.of(command), outcome.output()).isZero();
    return outcome.output();
  }

  static String run(String... command) throws InterruptedException {
    return run(List.of(), command);
  }

  static List<String> join(List<String> prefix, String... rest) {
    return Stream.concat(prefix.stream(), Stream.of(rest)).toList();
  }

  /** The prefix that runs a command as another user, who is in one further group. */
  static List<String> asUser(int user, int group) throws InterruptedException {
    List<String> prefix =
        List.of("setpriv", "--reuid=" + user, "--regid=" + user, "--groups=" + group);
    require(attempt(join(prefix, "true")).status() == 0, "root and setpriv, to be other users");
    return prefix;
  }

  static void signal(String name, List<Worker> workers) throws InterruptedException {
    String pids = workers.stream().map(worker -> " " + worker.pid()).collect(Collectors.joining());
    run("sh", "-c", "kill -" + name + pids);
  }

  /** What the disk has allocated, folders included. */
  static long allocatedBytes(Path dir) throws InterruptedException {
    List<String> lines = attempt(List.of("du", "-sk", dir.toString())).output().lines().toList();
    return Long.parseLong(lines.get(lines.size() - 1).split("\\s", 2)[0]) * 1024;
  }

  static List<Path> segments(Path dir) throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      return files.filter(file -> file.toString().endsWith(".seg")).sorted().toList();
    }
  }

  /** What a process's descriptors refer to. */
  static List<String> descriptors(long pid) throws IOException {
    return eachIn(Path.of("/proc/" + pid + "/fd"), fd -> Files.readSymbolicLink(fd).toString());
  }

  static List<String> threadNames(long pid) throws IOException {
    return eachIn(
        Path.of("/proc/" + pid + "/task"), task -> Files.readString(task.resolve("comm")));
  }

  /** A count from {@code /proc/PID/io}, such as {@code syscr}. */
  static long ioCount(long pid, String name) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + pid + "/io")).stream()
        .filter(line -> line.startsWith(name + ": "))
        .mapToLong(line -> Long.parseLong(line.substring(name.length() + 2)))
        .sum();
  }

  private interface Reader {
    String read(Path entry) throws IOException;
  }

  private static List<String> eachIn(Path dir, Reader reader) throws IOException {
    List<String> all = new ArrayList<>();
    try (Stream<Path> entries = Files.list(dir)) {
      for (Path entry : entries.toList()) {
        try {
          all.add(reader.read(entry));
        } catch (IOException gone) {
          // It ended while the list was being made.
        }
      }
    }
    return all;
  }
}
