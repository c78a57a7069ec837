package io.cistern.it.hive;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.hadoop.hive.llap.io.api.LlapProxy;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;
import org.apache.tez.common.counters.CounterGroup;
import org.apache.tez.common.counters.TezCounter;

/**
 * After each statement, leaves the counters of its Tez DAG in a file. It also empties LLAP's own
 * cache, which would hide Cistern from the next query, and counts what that held.
 */
public final class CountersHook implements ExecuteWithHookContext {
  /** In the server's working folder. */
  static final String FILE = "counters.properties";

  static final String LLAP_CACHED_BYTES = "LLAP_CACHED_BYTES";

  @Override
  public void run(HookContext statement) throws IOException {
    var counts = new Properties();
    for (TezTask dag : Utilities.getTezTasks(statement.getQueryPlan().getRootTasks())) {
      for (CounterGroup group : dag.getTezCounters()) {
        for (TezCounter counter : group) {
          counts.setProperty(counter.getName(), Long.toString(counter.getValue()));
        }
      }
    }
    counts.setProperty(LLAP_CACHED_BYTES, Long.toString(LlapProxy.getIo().purge()));
    try (Writer out = Files.newBufferedWriter(Path.of(FILE))) {
      counts.store(out, null);
    }
  }
}
