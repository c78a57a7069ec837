<?xml version="1.0" encoding="UTF-8"?>
<!-- What the tests' YARN needs, with or without Cistern. -->
<configuration>
  <!-- Room for a master, the last job's master and two tasks. Short beats make short jobs quick. -->
  <property><name>yarn.minicluster.yarn.nodemanager.resource.memory-mb</name><value>4096</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>1</value></property>
  <property><name>yarn.app.mapreduce.am.resource.mb</name><value>1024</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>16</value></property>
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>100</value></property>
  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>100</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>100</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.enable</name><value>false</value></property>

  <!-- Each split is read once, and a failure is not hidden by a second attempt. -->
  <property><name>mapreduce.map.speculative</name><value>false</value></property>
  <property><name>mapreduce.reduce.speculative</name><value>false</value></property>
  <property><name>mapreduce.map.maxattempts</name><value>1</value></property>
  <property><name>mapreduce.reduce.maxattempts</name><value>1</value></property>
  <property><name>mapreduce.am.max-attempts</name><value>1</value></property>

  <!-- A job's result and counters come from the history server, never from its master. -->
  <property><name>mapreduce.job.am-access-disabled</name><value>true</value></property>
  <property><name>yarn.app.mapreduce.am.staging-dir</name><value>/staging</value></property>

  <!-- Of the user's own, the cluster reads no file and passes on few variables. -->
  <property><name>hadoop.http.authentication.signature.secret.file</name><value>${hadoop.tmp.dir}/none</value></property>
  <property><name>yarn.nodemanager.env-whitelist</name><value>JAVA_HOME,PATH,AWS_EC2_METADATA_DISABLED</value></property>
</configuration>
