package io.cistern.cli;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;

/**
 * A sub-command that another module implements. It runs in a child JVM, so that this one needs none
 * of that module's libraries, and it parses its own arguments.
 */
final class ModuleCommand implements Callable<Integer> {
  private final String folder;
  private final String artifact;
  private final String mainClass;
  private final List<String> arguments = new ArrayList<>();

  ModuleCommand(String folder, String artifact, String mainClass) {
    this.folder = folder;
    this.artifact = artifact;
    this.mainClass = mainClass;
  }

  static CommandSpec spec(String name, String description, ModuleCommand module) {
    CommandSpec spec = CommandSpec.wrapWithoutInspection(module).name(name);
    spec.usageMessage().description(description);
    return spec.preprocessor(
        (remaining, command, argument, info) -> {
          while (!remaining.isEmpty()) {
            module.arguments.add(remaining.pop());
          }
          return true;
        });
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Home home = Home.find();
    Path jar = home.jar(folder, artifact);
    String libraries = home.libraries(folder);
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.add("-D" + Home.PROPERTY + "=" + home.root());
    if (Runtime.version().feature() >= 24) {
      // Parquet and its codecs use both, and the JVM's warnings would break into the progress.
      words.add("--enable-native-access=ALL-UNNAMED");
      words.add("--sun-misc-unsafe-memory-access=allow");
    }
    words.addAll(List.of("-cp", jar + File.pathSeparator + libraries, mainClass));
    words.addAll(arguments);
    // Standard input stays a pipe: its end tells the child that this JVM was killed.
    Process child = new ProcessBuilder(words).inheritIO().redirectInput(Redirect.PIPE).start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(child), "stop-child"));
    return child.waitFor();
  }

  /** Waits, so that the shell's prompt returns only after the child has cleaned up. */
  private static void stop(Process child) {
    child.toHandle().destroy();
    child.onExit().join();
  }
}
