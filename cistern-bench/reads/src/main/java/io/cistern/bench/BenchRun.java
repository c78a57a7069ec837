package io.cistern.bench;

import io.cistern.bench.report.Machine;
import io.cistern.bench.report.Report;
import io.cistern.bench.report.ReportText;
import io.cistern.bench.report.Table;
import io.cistern.testbed.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.ExitCode;

/** The measuring JVM: runs the chosen groups in its temporary folder, and prints the report. */
final class BenchRun {
  private static final int TARGET_MISSED = 3;

  private BenchRun() {}

  public static void main(String[] args) {
    ChildJvm.exitWithParent();
    int status;
    try {
      status = run(Options.parse(args), Path.of(System.getProperty("java.io.tmpdir")));
    } catch (Exception | Error e) {
      System.err.print("cistern bench failed: ");
      e.printStackTrace();
      status = ExitCode.SOFTWARE;
    }
    // The subjects leave threads behind.
    System.exit(status);
  }

  private static int run(Options options, Path scratch) throws IOException, InterruptedException {
    List<Table> tables = new ArrayList<>();
    for (Group group : options.groups()) {
      tables.addAll(measure(group, options, scratch.resolve(group.toString())));
    }
    tables.removeIf(table -> table.rows().isEmpty());
    if (tables.isEmpty()) {
      System.err.println(
          "Nothing to run in "
              + options.groups()
              + ": --cases must be part of a case's name, such as 'random' or 'scan'");
      return ExitCode.USAGE;
    }
    var link = new Report.Link(options.latency.toNanos() / 1e6, options.bytesPerSecond);
    var report =
        new Report(Machine.current(scratch), link, options.quick, options.settings, tables);
    System.out.print(ReportText.of(report));
    if (options.json != null) {
      report.writeJson(options.json);
    }
    return options.check && !report.missed().isEmpty() ? TARGET_MISSED : ExitCode.OK;
  }

  private static List<Table> measure(Group group, Options options, Path folder)
      throws IOException, InterruptedException {
    return switch (group) {
      case HITS -> onLake(options, folder, lake -> new Hits(options, lake).measure());
      case FIRST_READS -> onLake(options, folder, lake -> new FirstReads(options, lake).measure());
      case PATTERNS -> onLake(options, folder, lake -> new Patterns(options, lake).measure());
      case GROWTH -> new Growth(options, folder).measure();
    };
  }

  private static List<Table> onLake(Options options, Path folder, LakeGroup group)
      throws IOException, InterruptedException {
    try (Lake lake = Lake.start(folder, options.settings)) {
      return group.measure(lake);
    }
  }

  @FunctionalInterface
  private interface LakeGroup {
    List<Table> measure(Lake lake) throws IOException, InterruptedException;
  }
}
