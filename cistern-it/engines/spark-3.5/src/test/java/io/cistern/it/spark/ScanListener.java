package io.cistern.it.spark;

import io.cistern.it.spark.Answer.Scan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Collects, for each statement, the metrics of its tasks that had input. */
final class ScanListener extends SparkListener {
  /** The local property by which a thread names the statement that it runs. */
  static final String STATEMENT_ID = "cistern.test.statement";

  private final Map<Integer, String> statementOfStage = new HashMap<>();
  private final Map<String, List<Scan>> scansOfStatement = new HashMap<>();

  @Override
  public synchronized void onStageSubmitted(SparkListenerStageSubmitted stage) {
    statementOfStage.put(stage.stageInfo().stageId(), stage.properties().getProperty(STATEMENT_ID));
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd task) {
    long bytesRead = task.taskMetrics() == null ? 0 : task.taskMetrics().inputMetrics().bytesRead();
    if (bytesRead > 0) {
      scansOfStatement
          .computeIfAbsent(statementOfStage.get(task.stageId()), unused -> new ArrayList<>())
          .add(new Scan(task.taskInfo().executorId(), bytesRead));
    }
  }

  synchronized List<Scan> takeScansOf(String statementId) {
    return Objects.requireNonNullElse(scansOfStatement.remove(statementId), List.of());
  }
}
