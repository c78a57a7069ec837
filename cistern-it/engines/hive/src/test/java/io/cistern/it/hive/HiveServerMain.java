package io.cistern.it.hive;

import io.cistern.testbed.ChildJvm;
import java.io.PrintStream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.llap.io.api.LlapProxy;
import org.apache.hive.service.server.HiveServer2;

/** Runs HiveServer2 with the site files on its class path, and prints a line once it listens. */
final class HiveServerMain {
  static final String READY = "ready";

  private HiveServerMain() {}

  public static void main(String[] args) {
    ChildJvm.exitWithParent();
    PrintStream parent = System.out;
    System.setOut(System.err);
    try {
      // What an LLAP daemon reads with. It is idle until a session sets hive.llap.io.enabled.
      LlapProxy.initializeLlapIo(new HiveConf());
      var server = new HiveServer2();
      server.init(new HiveConf());
      server.start();
    } catch (RuntimeException | Error failure) {
      // Hive's threads would keep a server that failed to start alive.
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    parent.println(READY);
  }
}
