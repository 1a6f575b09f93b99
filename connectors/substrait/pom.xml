<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.shardplan</groupId>
    <artifactId>shardplan-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>substrait</artifactId>
  <description>Reads logical plans from Substrait, and writes logical and optimized ones.</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>algebra</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.substrait</groupId>
      <artifactId>core</artifactId>
      <version>0.89.1</version>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java-util</artifactId>
      <version>3.25.9</version>
    </dependency>
  </dependencies>
</project>
