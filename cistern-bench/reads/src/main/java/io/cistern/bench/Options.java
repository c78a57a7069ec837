package io.cistern.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line of {@code cistern bench}. */
@Command(
    name = "cistern bench",
    sortOptions = false,
    sortSynopsis = false,
    description =
        "Measures reads through Cistern beside a plain local read, plain S3A and Alluxio's local"
            + " cache, against a local S3 server behind a modelled link.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:The run finished.",
      "1:The run failed, or a subject returned wrong bytes.",
      "2:The command line is wrong.",
      "3:With --check, a first target was missed."
    })
final class Options {
  private static final int QUICK_DIVISOR = 8;

  @Parameters(paramLabel = "GROUP", description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
  private List<Group> groups = new ArrayList<>();

  @Option(
      names = "--subjects",
      split = ",",
      paramLabel = "NAME",
      description =
          "Any of: ${COMPLETION-CANDIDATES}. A group's baseline always runs. Default: all, but no"
              + " alluxio in patterns.")
  private List<Subject> subjects = new ArrayList<>();

  @Option(
      names = "--cases",
      paramLabel = "TEXT",
      description = "Runs only the cases whose name contains this text.")
  String caseText = "";

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Converters.Rounds.class,
      description =
          "Turns for each subject. Default: 5 for hits, 3 for first-reads and patterns, 1 to 7 for growth.")
  private @Nullable Integer rounds;

  @Option(
      names = "--latency",
      paramLabel = "TIME",
      converter = Converters.Latency.class,
      description = "The link's time to the first byte. Default: 30ms.")
  Duration latency = Duration.ofMillis(30);

  @Option(
      names = "--rate",
      paramLabel = "RATE",
      converter = Converters.Rate.class,
      description = "The link's rate for each connection, or 0 for no limit. Default: 80MB/s.")
  long bytesPerSecond = 80_000_000;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A Hadoop setting for all subjects.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where to keep data and caches, about 3 GB. Default: the temporary folder.")
  Path dir = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = "--jvm",
      paramLabel = "FLAG",
      description = "A flag for the measuring JVM, such as a profiler's. May be repeated.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(names = "--quick", description = "Small sizes and one round: tests the benchmark itself.")
  boolean quick;

  @Option(names = "--json", paramLabel = "FILE", description = "Also writes the report as JSON.")
  @Nullable Path json;

  @Option(names = "--check", description = "Fails if a first target is missed.")
  boolean check;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  /** Throws a {@link ParameterException} that names the flag at fault. */
  static Options parse(String... args) {
    var options = new Options();
    CommandLine commandLine = options.commandLine();
    try {
      commandLine.parseArgs(args);
    } catch (UnmatchedArgumentException e) {
      String accepted = e.isUnknownOption() ? "" : "; a GROUP is one of " + List.of(Group.values());
      throw new ParameterException(commandLine, e.getMessage() + accepted, e);
    }
    String fault = options.fault();
    if (fault != null) {
      throw new ParameterException(commandLine, fault);
    }
    return options;
  }

  CommandLine commandLine() {
    return new CommandLine(this)
        .registerConverter(Group.class, text -> Converters.oneOf(Group.values(), text))
        .registerConverter(Subject.class, text -> Converters.oneOf(Subject.values(), text));
  }

  Set<Group> groups() {
    return groups.isEmpty() ? EnumSet.allOf(Group.class) : EnumSet.copyOf(groups);
  }

  /** Returns the baseline, then the caches that the user chose, or else the usual ones. */
  List<Subject> subjects(Subject baseline, Subject... usualCaches) {
    List<Subject> chosen = new ArrayList<>(List.of(baseline));
    for (Subject cache : List.of(Subject.ALLUXIO, Subject.CISTERN)) {
      if ((subjects.isEmpty() ? List.of(usualCaches) : subjects).contains(cache)) {
        chosen.add(cache);
      }
    }
    return chosen;
  }

  boolean includes(String caseName) {
    return caseName.toLowerCase(Locale.ROOT).contains(caseText.toLowerCase(Locale.ROOT));
  }

  int rounds(int usual) {
    return rounds != null ? rounds : quick ? 1 : usual;
  }

  /** Returns a size or a count, cut down in a quick run. */
  int scaled(int full) {
    return quick ? Math.max(1, full / QUICK_DIVISOR) : full;
  }

  private @Nullable String fault() {
    if (!Files.isDirectory(dir) || !Files.isWritable(dir)) {
      return "Invalid value for option '--dir': expected a writable folder, but was '" + dir + "'";
    }
    if (json != null && !canBeWritten(json.toAbsolutePath())) {
      return "Invalid value for option '--json': expected a file in a writable folder, but was '"
          + json
          + "'";
    }
    for (String key : List.of(Client.CISTERN_DIRS, Client.ALLUXIO_DIRS)) {
      if (settings.containsKey(key)) {
        return "Invalid value for option '-D': each case sets " + key + " itself; use --dir DIR";
      }
    }
    return null;
  }

  private static boolean canBeWritten(Path file) {
    Path folder = file.getParent();
    return folder != null
        && Files.isDirectory(folder)
        && Files.isWritable(folder)
        && !Files.isDirectory(file);
  }
}
