package io.cistern.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** The checkout that the command runs from, which the property {@code cistern.home} names. */
public record Home(Path root) {
  static final String PROPERTY = "cistern.home";

  public static Home find() throws IOException {
    String root = System.getProperty(PROPERTY);
    if (root == null) {
      throw new IOException("-D" + PROPERTY + " is not set: run the cistern script, which sets it");
    }
    return new Home(Path.of(root).toAbsolutePath().normalize());
  }

  /** Every module has the version of this one. */
  public static String version() {
    return Objects.requireNonNullElse(
        Home.class.getPackage().getImplementationVersion(), "unknown");
  }

  public Path jar(String moduleFolder, String artifact) throws IOException {
    return built(moduleFolder, artifact + "-" + version() + ".jar");
  }

  /** The class path of a module's libraries, as its build wrote it. */
  public String libraries(String moduleFolder) throws IOException {
    return Files.readString(built(moduleFolder, "classpath.txt")).strip();
  }

  private Path built(String moduleFolder, String name) throws IOException {
    Path file = root.resolve(moduleFolder).resolve("target").resolve(name);
    if (!Files.isRegularFile(file)) {
      throw new IOException(file + " is missing: run the cistern script, which builds it");
    }
    return file;
  }
}
