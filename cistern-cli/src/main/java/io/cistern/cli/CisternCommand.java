package io.cistern.cli;

import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** The entry point. It exits with 0 on success, 1 on failure and 2 on bad input. */
@Command(
    name = "cistern",
    description = "A verified, node-wide read cache for object stores.",
    mixinStandardHelpOptions = true,
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nRun cistern COMMAND --help for a command's flags.")
public final class CisternCommand {
  private CisternCommand() {}

  public static void main(String[] args) {
    var command = new CommandLine(new CisternCommand());
    command.getCommandSpec().version("cistern " + Home.version());
    command
        .addSubcommand(
            ModuleCommand.spec(
                "demo",
                "Run TPC-DS on Spark with no cache, cold and warm.",
                new ModuleCommand("cistern-demo", "cistern-demo", "io.cistern.demo.DemoCommand")))
        .addSubcommand(new ClasspathCommand())
        .addSubcommand(new StatusCommand())
        .addSubcommand(
            ModuleCommand.spec(
                "doctor",
                "Check that reads of a URI are cached, and name the fix if they are not.",
                new ModuleCommand(
                    "cistern-doctor/command", "cistern-doctor", "io.cistern.doctor.DoctorCommand")))
        .addSubcommand(
            ModuleCommand.spec(
                "bench",
                "Measure hits and first reads beside plain S3A and another cache.",
                new ModuleCommand(
                    "cistern-bench/reads", "cistern-reads", "io.cistern.bench.BenchCommand")))
        .setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .setParameterExceptionHandler((bad, ignored) -> refuse(bad))
        .setExecutionExceptionHandler(CisternCommand::fail);
    System.exit(command.execute(args.length == 0 ? new String[] {"--help"} : args));
  }

  private static int refuse(ParameterException bad) {
    CommandLine command = bad.getCommandLine();
    String name = command.getCommandSpec().qualifiedName();
    String advice =
        command.getSubcommands().isEmpty()
            ? "see " + name + " --help"
            : "the commands are " + String.join(", ", command.getSubcommands().keySet());
    command.getErr().println(name + ": " + bad.getMessage() + " (" + advice + ")");
    return ExitCode.USAGE;
  }

  /** Anything but a failure of I/O is a bug, and keeps its stack trace. */
  private static int fail(Exception failure, CommandLine command, ParseResult ignored)
      throws Exception {
    if (!(failure instanceof IOException)) {
      throw failure;
    }
    command
        .getErr()
        .println(command.getCommandSpec().qualifiedName() + ": " + failure.getMessage());
    return ExitCode.SOFTWARE;
  }
}
