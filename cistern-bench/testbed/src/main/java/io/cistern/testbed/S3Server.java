package io.cistern.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * S3Proxy in a child JVM, on a free loopback port. It checks SigV4 signatures against each {@link
 * Identity}, and ends with this JVM at the latest. Safe for use by several threads.
 */
public final class S3Server implements AutoCloseable {
  private final Process process;
  private final Writer commands;
  private final BufferedReader answers;
  private final URI endpoint;

  private S3Server(Process process) throws IOException {
    this.process = process;
    commands = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
    endpoint = URI.create("http://127.0.0.1:" + awaitAnswer("start"));
  }

  /** Starts a server that keeps objects on its heap, and honours SSE-KMS and SSE-C headers. */
  public static S3Server inMemory() throws IOException {
    return start(List.of());
  }

  /** Starts a server that keeps objects in a folder, which needs extended attributes. */
  public static S3Server onFolder(Path folder) throws IOException {
    return start(List.of(Files.createDirectories(folder).toAbsolutePath().toString()));
  }

  private static S3Server start(List<String> storeArguments) throws IOException {
    Process process =
        ChildJvm.ofModule("cistern-bench/s3-server", "io.cistern.s3server.S3ServerMain")
            // The optimising compiler would take a core from whatever is being measured.
            .flags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
            // Clients abort reads as a matter of course, and Jetty warns of each.
            .flags("-Dorg.slf4j.simpleLogger.defaultLogLevel=error")
            .arguments(Identity.OWNER.accessKey(), Identity.OWNER.secretKey())
            .arguments(Identity.GUEST.accessKey(), Identity.GUEST.secretKey())
            .arguments(storeArguments)
            .command()
            .start();
    try {
      return new S3Server(process);
    } catch (IOException e) {
      ChildJvm.stop(process);
      throw e;
    }
  }

  public URI endpoint() {
    return endpoint;
  }

  public void createBucket(String name) throws IOException {
    command("create-bucket", name);
  }

  /** Creates or replaces an object behind the back of every client and link. */
  public void put(String bucket, String key, Path content) throws IOException {
    command("put", bucket, key, content.toAbsolutePath().toString());
  }

  /** Creates or replaces an object behind the back of every client and link. */
  public void put(String bucket, String key, byte[] content) throws IOException {
    Path file = Files.createTempFile("cistern-object", null);
    try {
      put(bucket, key, Files.write(file, content));
    } finally {
      Files.delete(file);
    }
  }

  /** While false, the guest gets a 403 for every request that names an object. Starts as true. */
  public void setGuestMayRead(boolean mayRead) throws IOException {
    command("guest-may-read", Boolean.toString(mayRead));
  }

  @Override
  public void close() {
    ChildJvm.stop(process);
  }

  private synchronized void command(String... words) throws IOException {
    commands.write(
        Arrays.stream(words).map(w -> URLEncoder.encode(w, UTF_8)).collect(joining(" ", "", "\n")));
    commands.flush();
    awaitAnswer(String.join(" ", words));
  }

  private String awaitAnswer(String action) throws IOException {
    for (String line = answers.readLine(); line != null; line = answers.readLine()) {
      if (line.startsWith("ok")) {
        return line.substring("ok".length()).strip();
      }
      if (line.startsWith("failed")) {
        throw new IOException("S3 server: " + action + " " + line);
      }
      // The JVM prints its own warnings on standard output.
      System.err.println(line);
    }
    throw new IOException("The S3 server exited during: " + action);
  }
}
