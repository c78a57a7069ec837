package io.cistern.it.flink;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.fs.hdfs.HadoopFileSystem;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.hadoop.fs.FileSystem;

/**
 * A mini cluster that works in one folder of a store. Flink keeps its file systems in static state,
 * so only one may be open at a time.
 */
final class Flink implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int SLOTS = 2;
  private static final String LINES = "lines";

  private final String folder;
  private final FileSystem fileSystem;
  private final MiniCluster cluster;

  Flink(String folder, Map<String, String> hadoopSettings) throws Exception {
    this.folder = folder;
    Configuration config = new Configuration();
    hadoopSettings.forEach((key, value) -> config.setString("flink.hadoop." + key, value));
    config.setString("fs.allowed-fallback-filesystems", "s3a");
    config.setString("rest.address", LOOPBACK);
    config.setString("rest.bind-address", LOOPBACK);
    config.setString("jobmanager.bind-host", LOOPBACK);
    config.setString("taskmanager.bind-host", LOOPBACK);
    config.setString("taskmanager.host", LOOPBACK);
    config.setString("restart-strategy.type", "none");
    // A JobManager and a TaskManager do this as they start, but a mini cluster does not.
    org.apache.flink.core.fs.FileSystem.initialize(config, null);
    fileSystem = ((HadoopFileSystem) new Path(folder).getFileSystem()).getHadoopFileSystem();
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .withRandomPorts()
                .setNumSlotsPerTaskManager(SLOTS)
                .build());
    cluster.start();
  }

  /** The very instance that jobs use. */
  FileSystem fileSystem() {
    return fileSystem;
  }

  String uri(String name) {
    return folder + "/" + name;
  }

  JobExecutionResult run(StreamExecutionEnvironment job) throws Exception {
    return cluster.executeJobBlocking(job.getStreamGraph().getJobGraph());
  }

  /** Runs a job that reads the files under a name, and returns their lines, sorted. */
  List<String> readLines(String name) throws Exception {
    var files = FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(uri(name)));
    var job = new StreamExecutionEnvironment().setParallelism(SLOTS);
    job.fromSource(files.build(), WatermarkStrategy.noWatermarks(), name)
        .map(new Gather())
        .sinkTo(new DiscardingSink<>());
    return run(job).<List<String>>getAccumulatorResult(LINES).stream().sorted().toList();
  }

  /** Flink never closes a file system. Closing it publishes Cistern's counters at once. */
  @Override
  public void close() throws IOException {
    try (fileSystem) {
      cluster.closeAsync().join();
    }
  }

  private static final class Gather extends RichMapFunction<String, String> {
    private static final long serialVersionUID = 1;

    private final ListAccumulator<String> lines = new ListAccumulator<>();

    @Override
    public void open(OpenContext context) {
      getRuntimeContext().addAccumulator(LINES, lines);
    }

    @Override
    public String map(String line) {
      lines.add(line);
      return line;
    }
  }
}
