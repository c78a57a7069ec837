<?xml version="1.0" encoding="UTF-8"?>
<!-- What the tests' Hive needs, with or without Cistern. -->
<configuration>
  <!-- One JVM, one loopback port, and every file in the JVM's temporary folder. -->
  <property><name>hive.server2.thrift.bind.host</name><value>127.0.0.1</value></property>
  <property><name>hive.server2.webui.port</name><value>0</value></property>
  <property><name>hive.server2.enable.doAs</name><value>false</value></property>
  <property><name>hive.server2.logging.operation.enabled</name><value>false</value></property>
  <property><name>hive.server2.tez.initialize.default.sessions</name><value>false</value></property>
  <property><name>hadoop.tmp.dir</name><value>${java.io.tmpdir}/hadoop</value></property>
  <property><name>hive.exec.scratchdir</name><value>${java.io.tmpdir}/scratch</value></property>
  <property><name>hive.user.install.directory</name><value>${java.io.tmpdir}/user</value></property>
  <property><name>hive.metastore.warehouse.dir</name><value>${java.io.tmpdir}/warehouse</value></property>
  <property><name>hive.execution.engine</name><value>tez</value></property>
  <property><name>tez.local.mode</name><value>true</value></property>
  <property><name>tez.local.mode.without.network</name><value>true</value></property>
  <property><name>tez.ignore.lib.uris</name><value>true</value></property>
  <property><name>tez.runtime.optimize.local.fetch</name><value>true</value></property>
  <property><name>tez.staging-dir</name><value>${java.io.tmpdir}/tez</value></property>
  <property><name>tez.am.tez-ui.webservice.enable</name><value>false</value></property>
  <property><name>tez.runtime.io.sort.mb</name><value>16</value></property>
  <property><name>hive.tez.container.size</name><value>256</value></property>
  <property><name>hive.exec.post.hooks</name><value>io.cistern.it.hive.CountersHook</value></property>

  <!-- A metastore in memory, without the services that need its full schema. -->
  <property><name>javax.jdo.option.ConnectionURL</name><value>jdbc:derby:memory:metastore;create=true</value></property>
  <property><name>datanucleus.schema.autoCreateAll</name><value>true</value></property>
  <property><name>hive.metastore.schema.verification</name><value>false</value></property>
  <property><name>hive.metastore.try.direct.sql</name><value>false</value></property>
  <property><name>hive.notification.event.poll.interval</name><value>0s</value></property>
  <property><name>hive.scheduled.queries.executor.enabled</name><value>false</value></property>
  <property><name>hive.materializedview.rewriting</name><value>false</value></property>
  <property><name>hive.server2.materializedviews.registry.impl</name><value>DUMMY</value></property>

  <!-- Every query reads its table, in several Tez tasks: Hive remembers no answers or footers. -->
  <property><name>hive.query.results.cache.enabled</name><value>false</value></property>
  <property><name>hive.compute.query.using.stats</name><value>false</value></property>
  <property><name>hive.fetch.task.conversion</name><value>none</value></property>
  <property><name>hive.orc.cache.stripe.details.mem.size</name><value>0</value></property>
  <property><name>mapreduce.input.fileinputformat.split.maxsize</name><value>1000000</value></property>
  <property><name>mapreduce.input.fileinputformat.split.minsize</name><value>1000000</value></property>
  <property><name>tez.grouping.min-size</name><value>500000</value></property>
  <property><name>tez.grouping.max-size</name><value>1000000</value></property>

  <!-- By default Hive also hides S3A's keys, even from its tasks. -->
  <property><name>hive.conf.hidden.list</name><value>javax.jdo.option.ConnectionPassword</value></property>

  <!-- Writes start no further work. -->
  <property><name>hive.stats.autogather</name><value>false</value></property>
  <property><name>hive.stats.column.autogather</name><value>false</value></property>

  <!-- LLAP's reader opens files by id on HDFS, though HDFS is not the default file system here. -->
  <property><name>hive.llap.cache.defaultfs.only.native.fileid</name><value>false</value></property>
  <property><name>hive.llap.io.memory.size</name><value>128Mb</value></property>
  <property><name>hive.llap.io.allocator.direct</name><value>false</value></property>
</configuration>
