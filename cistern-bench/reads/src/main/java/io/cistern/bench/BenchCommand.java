package io.cistern.bench;

import io.cistern.testbed.ChildJvm;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;

/**
 * The entry point of {@code cistern bench}. It exits when its standard input ends.
 *
 * <p>The measuring is done by {@link BenchRun} in a JVM with the right flags. This one outlives it
 * to remove the scratch folder, which a live cache would keep making anew.
 */
public final class BenchCommand {
  private @Nullable Path scratch;
  private @Nullable Process run;
  private boolean cleanedUp;

  private BenchCommand() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    System.exit(execute(args));
  }

  private static int execute(String[] args) throws IOException, InterruptedException {
    Options options;
    try {
      options = Options.parse(args);
    } catch (ParameterException e) {
      System.err.println(e.getMessage());
      System.err.println("See: cistern bench --help");
      return ExitCode.USAGE;
    }
    if (options.help) {
      options.commandLine().usage(System.out);
      return ExitCode.OK;
    }
    var command = new BenchCommand();
    Runtime.getRuntime().addShutdownHook(new Thread(command::cleanUp));
    ChildJvm.exitWithParent();
    return command.start(options, args).waitFor();
  }

  private synchronized Process start(Options options, String[] args) throws IOException {
    if (cleanedUp) {
      throw new IOException("Stopped before the run began");
    }
    scratch = Files.createTempDirectory(options.dir, "cistern-bench").toAbsolutePath();
    run =
        ChildJvm.of(BenchRun.class)
            // A heap that is fixed and touched keeps page faults out of the timed loops.
            .flags("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-Djava.io.tmpdir=" + scratch)
            // For Alluxio.
            .flags("--add-opens=java.base/java.nio=ALL-UNNAMED")
            .flags("--add-opens=java.base/sun.nio.ch=ALL-UNNAMED")
            .flags(options.jvmFlags.toArray(String[]::new))
            .arguments(args)
            .command()
            .redirectOutput(Redirect.INHERIT)
            .start();
    return run;
  }

  private synchronized void cleanUp() {
    cleanedUp = true;
    if (run != null) {
      List<ProcessHandle> descendants = run.descendants().toList();
      ChildJvm.stop(run);
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
    if (scratch != null) {
      try {
        Folders.delete(scratch);
      } catch (IOException e) {
        System.err.println("Could not remove " + scratch + ": " + e);
      }
    }
  }
}
