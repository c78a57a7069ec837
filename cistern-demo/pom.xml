<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.cistern</groupId>
    <artifactId>cistern-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cistern-demo</artifactId>
  <description>TPC-DS on Spark with no cache, cold and warm.</description>
</project>
