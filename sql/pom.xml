<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.shardplan</groupId>
    <artifactId>shardplan-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>sql</artifactId>
  <description>SQL text to algebra.</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>algebra</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.jsqlparser</groupId>
      <artifactId>jsqlparser</artifactId>
      <version>5.4</version>
    </dependency>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>cluster-specs</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
