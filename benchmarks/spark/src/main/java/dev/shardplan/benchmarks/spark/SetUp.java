package dev.shardplan.benchmarks.spark;

import com.google.common.collect.ImmutableMap;
import org.apache.spark.sql.SparkSession;

/** The settings under which Spark plans for itself. All have adaptive execution. */
enum SetUp {
  DEFAULTS(ImmutableMap.of()),
  CBO(ImmutableMap.of("cbo.enabled", "true", "cbo.joinReorder.enabled", "true")),
  TUNED(
      ImmutableMap.of(
          "cbo.enabled",
          "true",
          "cbo.joinReorder.enabled",
          "true",
          "optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold",
          "0",
          "join.preferSortMergeJoin",
          "false",
          "adaptive.maxShuffledHashJoinLocalMapThreshold",
          "64MB"));

  private final ImmutableMap<String, String> settings;

  SetUp(ImmutableMap<String, String> settings) {
    this.settings = settings;
  }

  SparkSession session(SparkSession spark) {
    SparkSession session = spark.newSession();
    session.conf().set("spark.sql.shuffle.partitions", "8");
    session.conf().set("spark.sql.ansi.doubleQuotedIdentifiers", "true");
    settings.forEach((name, value) -> session.conf().set("spark.sql." + name, value));
    return session;
  }
}
