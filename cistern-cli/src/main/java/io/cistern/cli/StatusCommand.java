package io.cistern.cli;

import io.cistern.core.NodeStatus;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "status",
    sortOptions = false,
    sortSynopsis = false,
    description = "Show the cache's size, hit rate and origin traffic, over all its processes.")
final class StatusCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private SettingsOptions settings = new SettingsOptions();

  @Option(names = "--json", description = "Print JSON, with every counter.")
  private boolean json;

  @Mixin HelpOption help = new HelpOption();

  @Override
  public Integer call() {
    NodeStatus status = NodeStatus.read(settings.parse(spec.commandLine()));
    System.out.println(json ? StatusJson.of(status) : StatusText.of(status));
    return ExitCode.OK;
  }
}
