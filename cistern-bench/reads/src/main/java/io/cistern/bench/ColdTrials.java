package io.cistern.bench;

import io.cistern.bench.ColdCase.Speeds;
import io.cistern.testbed.Traffic;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Times cold cases. Each turn has a new file system and a new cache, whatever the subject. */
final class ColdTrials {
  private static final int WARM_UP_OPENS = 200;

  record Result(long nanos, Traffic traffic) {
    double millis() {
      return nanos / 1e6;
    }

    double fetchedMegabytes() {
      return traffic.objectBytes() / 1e6;
    }

    double gets() {
      return (double) traffic.objectGets();
    }
  }

  private final Group group;
  private final Options options;
  private final Lake lake;
  private final List<Subject> subjects;

  ColdTrials(Group group, Options options, Lake lake, List<Subject> subjects) {
    this.group = group;
    this.options = options;
    this.lake = lake;
    this.subjects = subjects;
  }

  /** Runs the cases that the user chose, after a warm-up of the given rounds on a fast link. */
  Map<ColdCase, Turns<Result>> run(List<ColdCase> all, int warmUpRounds)
      throws IOException, InterruptedException {
    List<ColdCase> cases = all.stream().filter(each -> options.includes(each.name())).toList();
    Map<ColdCase, Turns<Result>> results = new LinkedHashMap<>();
    if (cases.isEmpty()) {
      return results;
    }
    Progress.say(group + ": warming up");
    if (!options.quick) {
      warmUpRequests();
      for (ColdCase each : cases) {
        take(each.on(Speeds.UNLIMITED), warmUpRounds);
      }
    }
    lake.syncDisk();
    for (ColdCase each : cases) {
      Progress.say(group + ": " + each.name());
      results.put(each, take(each, options.rounds(3)));
    }
    return results;
  }

  /** The cases make too few requests for the SDK's and the server's code to get compiled. */
  private void warmUpRequests() throws IOException {
    try (Client client = lake.connect(Subject.S3A, 0)) {
      for (int i = 0; i < WARM_UP_OPENS; i++) {
        greet(client);
      }
    }
  }

  private Turns<Result> take(ColdCase each, int rounds) throws IOException, InterruptedException {
    return Turns.take(subjects, rounds, (subject, round) -> trial(each, subject));
  }

  private Result trial(ColdCase each, Subject subject) throws IOException {
    Speeds.UNLIMITED.applyTo(lake.link());
    long nanos = 0;
    try (Client client = lake.connect(subject, each.capacityBytes())) {
      greet(client);
      for (Visit visit : subject == Subject.S3A ? List.<Visit>of() : each.history()) {
        visit.time(client);
      }
      System.gc();
      each.speeds().applyTo(lake.link());
      lake.link().reset();
      for (Visit visit : each.visits()) {
        nanos += visit.time(client);
      }
    }
    return new Result(nanos, lake.link().traffic());
  }

  /** S3A builds its client at the first request, which is no part of a read's cost. */
  private void greet(Client client) throws IOException {
    Visit.whole(lake.blob("greeting", 100)).time(client);
  }
}
