<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.cistern</groupId>
    <artifactId>cistern-it-engines</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cistern-it-trino</artifactId>
  <description>A Trino server with the Hive connector on HDFS. It runs on the Java in JAVA25_HOME.</description>

  <properties>
    <trino.version>483</trino.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <!-- As Trino ships it. Maven would pick a 1.7, which does not find Trino's log. -->
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>2.0.18</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <!-- The test's own client, on Trino's libraries. It comes first, as Trino's Hadoop has the same class names. -->
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-api</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-runtime</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-jdbc</artifactId>
      <version>${trino.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-main</artifactId>
      <version>${trino.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- Less the native clients and the cache that HDFS does not need. -->
      <groupId>io.trino</groupId>
      <artifactId>trino-hive</artifactId>
      <version>${trino.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>io.trino</groupId>
          <artifactId>trino-filesystem-azure</artifactId>
        </exclusion>
        <exclusion>
          <groupId>io.trino</groupId>
          <artifactId>trino-filesystem-gcs</artifactId>
        </exclusion>
        <exclusion>
          <groupId>io.trino</groupId>
          <artifactId>trino-filesystem-cache-alluxio</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- Alone in its scope, so that Maven can list what belongs in the plugin's hdfs folder. -->
      <groupId>io.trino</groupId>
      <artifactId>trino-hdfs</artifactId>
      <version>${trino.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>class-path</id>
            <configuration>
              <outputFile>${project.build.directory}/hdfs-jars.txt</outputFile>
            </configuration>
          </execution>
          <execution>
            <id>server-jars</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <excludeGroupIds>io.cistern,io.trino.hadoop,org.apache.hadoop</excludeGroupIds>
              <excludeArtifactIds>trino-hdfs,trino-jdbc</excludeArtifactIds>
              <outputFile>${project.build.directory}/server-jars.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <classpathDependencyExcludes>io.trino.hadoop:hadoop-apache</classpathDependencyExcludes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
