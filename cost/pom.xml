<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.shardplan</groupId>
    <artifactId>shardplan-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>cost</artifactId>
  <description>Row estimates, and the price of each operator on a cluster.</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>cluster-specs</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
