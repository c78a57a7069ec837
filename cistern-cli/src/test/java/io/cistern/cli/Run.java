package io.cistern.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A child process that has ended, and what it printed. */
record Run(int exitCode, String out, String err) {
  static final String VERSION = System.getProperty("cistern.version");
  static final Path CHECKOUT = Path.of(System.getProperty("cistern.home"));
  static final Path CLI_TARGET = CHECKOUT.resolve("cistern-cli/target");
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  static Run of(ProcessBuilder command) throws IOException, InterruptedException {
    return of(command.start());
  }

  static Run of(Process process) throws InterruptedException {
    var err =
        CompletableFuture.supplyAsync(
            () -> text(process.getErrorStream()), task -> new Thread(task).start());
    String out = text(process.getInputStream());
    return new Run(process.waitFor(), out, err.join());
  }

  /** The packaged command, as the launcher starts it. */
  static ProcessBuilder cistern(Path home, String... arguments) throws IOException {
    String classPath =
        CLI_TARGET.resolve("cistern-cli.jar")
            + File.pathSeparator
            + Files.readString(CLI_TARGET.resolve("classpath.txt"));
    List<String> words = new ArrayList<>(List.of(JAVA, "-Dcistern.home=" + home));
    words.addAll(List.of("-cp", classPath, CisternCommand.class.getName()));
    words.addAll(List.of(arguments));
    var command = new ProcessBuilder(words);
    // The JVM announces these on stderr.
    command.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    return command;
  }

  private static String text(InputStream in) {
    try {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
