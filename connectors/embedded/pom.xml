<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.shardplan</groupId>
    <artifactId>shardplan-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>embedded</artifactId>
  <description>Runs a plan in one process, with each machine's rows kept apart.</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>cluster-specs</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
