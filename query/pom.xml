<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.shardplan</groupId>
    <artifactId>shardplan-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>query</artifactId>
  <description>The JSON query language, data sources and relational streams.</description>

  <properties>
    <!-- The tests keep within the heap and the stack that docs/limits.md promises. -->
    <argLine>-Xmx512m -Xss1m</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>optimizer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>sql</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.shardplan</groupId>
      <artifactId>embedded</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.networknt</groupId>
      <artifactId>json-schema-validator</artifactId>
      <version>2.0.8</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
