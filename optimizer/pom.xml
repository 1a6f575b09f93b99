<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.shardplan</groupId>
    <artifactId>shardplan-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>optimizer</artifactId>
  <description>Rewrites, the search over join order and data movement, and fragments.</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>cost</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>sql</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>embedded</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
