<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.cistern</groupId>
    <artifactId>cistern-it-engines</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cistern-it-trino</artifactId>
  <description>Trino on HDFS, in process.</description>
</project>
