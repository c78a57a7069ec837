package io.cistern.cli;

import picocli.CommandLine.Option;

/** The help flag of a sub-command; picocli's standard pair would add a version flag to each. */
public final class HelpOption {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean requested;
}
