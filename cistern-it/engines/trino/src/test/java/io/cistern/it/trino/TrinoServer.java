package io.cistern.it.trino;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cistern.testbed.Checkout;
import io.cistern.testbed.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;

/** A Trino server in a child JVM on Java 25, which ends with this JVM at the latest. */
final class TrinoServer implements AutoCloseable {
  private final int port = freePort();
  private final Process process;
  private final List<String> log = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> started = new CompletableFuture<>();

  TrinoServer(TrinoHome home) throws IOException, InterruptedException, ExecutionException {
    String javaHome =
        requireNonNull(System.getenv("JAVA25_HOME"), "Trino needs a Java 25 in JAVA25_HOME");
    List<String> classPath = new ArrayList<>(TrinoHome.serverJars());
    classPath.add(Checkout.jar("cistern-bench/testbed").toString());
    classPath.add(TrinoHome.TARGET.resolve("test-classes").toString());
    ProcessBuilder command =
        ChildJvm.of(String.join(File.pathSeparator, classPath), TrinoMain.class.getName())
            .flags("-Xmx2g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
            .flags("--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED")
            .flags("-Dconfig=" + home.configure(port), "-Djava.io.tmpdir=" + home.root())
            .command()
            .directory(home.root().toFile())
            .redirectErrorStream(true);
    command.command().set(0, javaHome + "/bin/java");
    process = command.start();
    Thread reader = new Thread(this::readLog, "trino-log");
    reader.setDaemon(true);
    reader.start();
    started.get();
  }

  /** Runs a statement in a catalog's schema {@code lake}, and returns its rows, if any. */
  List<List<String>> execute(String catalog, String sql) throws SQLException {
    String url = "jdbc:trino://127.0.0.1:%d/%s/lake?user=test".formatted(port, catalog);
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      return statement.execute(sql) ? rowsOf(statement.getResultSet()) : List.of();
    }
  }

  /** What the server has logged so far. */
  String log() {
    return String.join("\n", log);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private void readLog() {
    process
        .inputReader(UTF_8)
        .lines()
        .forEach(
            line -> {
              System.out.println(line);
              log.add(line);
              if (line.contains("SERVER STARTED")) {
                started.complete(null);
              }
            });
    started.completeExceptionally(new IOException("Trino exited: see the test's output"));
  }

  private static List<List<String>> rowsOf(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(result.getString(column));
      }
      rows.add(row);
    }
    return rows;
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
