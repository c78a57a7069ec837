package io.cistern.it.trino;

import static java.util.stream.Collectors.joining;

import io.cistern.testbed.Checkout;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A folder laid out as Trino's installation is, with the client jar where the manual puts it. Trino
 * then gives each catalog a Hadoop of its own, as it does in production. On one flat class path all
 * catalogs would share a file system, and none could be the control.
 */
record TrinoHome(Path root) {
  static final Path TARGET = Checkout.home().resolve("cistern-it/engines/trino/target");

  static TrinoHome createIn(Path root) throws IOException {
    Path hive = root.resolve("plugin/hive");
    copy(serverJars(), hive);
    copy(listedByMaven("hdfs-jars.txt"), hive.resolve("hdfs"));
    copy(List.of(Checkout.jar("cistern-client").toString()), hive.resolve("hdfs"));
    // The connector's jar does not name its plugin; an installation has another that does.
    Path services = Files.createDirectories(hive.resolve("services/META-INF/services"));
    Files.writeString(services.resolve("io.trino.spi.Plugin"), "io.trino.plugin.hive.HivePlugin");
    Files.createDirectories(root.resolve("etc/catalog"));
    return new TrinoHome(root);
  }

  /** The server's and the Hive connector's jars, with neither Hadoop nor Cistern among them. */
  static List<String> serverJars() throws IOException {
    return listedByMaven("server-jars.txt");
  }

  /** Adds a Hive catalog whose tables and metastore are in the warehouse. */
  void addCatalog(String name, String warehouse, Map<String, String> hadoopSettings)
      throws IOException {
    Path site = root.resolve("etc/" + name + "-site.xml");
    Files.writeString(
        site,
        hadoopSettings.entrySet().stream()
            .map(
                setting ->
                    "<property><name>%s</name><value>%s</value></property>"
                        .formatted(setting.getKey(), setting.getValue()))
            .collect(joining("\n", "<configuration>\n", "\n</configuration>\n")));
    Files.writeString(
        root.resolve("etc/catalog/" + name + ".properties"),
        """
        connector.name=hive
        fs.hadoop.enabled=true
        hive.config.resources=%s
        hive.metastore=file
        hive.metastore.catalog.dir=%s
        """
            .formatted(site, warehouse));
  }

  /** Writes the settings of a single node on a loopback port, and returns their file. */
  Path configure(int port) throws IOException {
    return Files.writeString(
        root.resolve("etc/config.properties"),
        """
        node.environment=test
        node.bind-ip=127.0.0.1
        node.internal-address=127.0.0.1
        http-server.http.port=%d
        http-server.log.enabled=false
        discovery.uri=http://127.0.0.1:%d
        web-ui.enabled=false
        """
            .formatted(port, port));
  }

  private static List<String> listedByMaven(String name) throws IOException {
    return List.of(Files.readString(TARGET.resolve(name)).strip().split(File.pathSeparator, -1));
  }

  private static void copy(List<String> jars, Path folder) throws IOException {
    Files.createDirectories(folder);
    for (String name : jars) {
      Path jar = Path.of(name);
      Files.copy(jar, folder.resolve(jar.getFileName()));
    }
  }
}
