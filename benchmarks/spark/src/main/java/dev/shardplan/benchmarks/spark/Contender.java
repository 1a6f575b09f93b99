package dev.shardplan.benchmarks.spark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Who plans a query. All but the first run on Spark's own executor, with adaptive execution. */
enum Contender {
  /** Our plan on our executor, from a state with statistics and keys. */
  EXECUTOR(ImmutableMap.of()),
  /** Spark's defaults and our extension, on plain files. */
  EXTENSION(ImmutableMap.of("shardplan.enabled", "true", "shardplan.strict", "true")),
  DEFAULTS(ImmutableMap.of()),
  CBO(ImmutableMap.of("sql.cbo.enabled", "true", "sql.cbo.joinReorder.enabled", "true")),
  TUNED(
      ImmutableMap.of(
          "sql.cbo.enabled",
          "true",
          "sql.cbo.joinReorder.enabled",
          "true",
          "sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold",
          "0",
          "sql.join.preferSortMergeJoin",
          "false",
          "sql.adaptive.maxShuffledHashJoinLocalMapThreshold",
          "64MB"));

  static final ImmutableList<Contender> OURS = ImmutableList.of(EXECUTOR, EXTENSION);
  static final ImmutableList<Contender> SPARKS = ImmutableList.of(DEFAULTS, CBO, TUNED);

  private final ImmutableMap<String, String> settings;

  Contender(ImmutableMap<String, String> settings) {
    this.settings = settings;
  }

  boolean needsAnalyze() {
    return this == CBO || this == TUNED;
  }

  /** Those that need no statistics read the files through views, which hide the analyzed tables. */
  SparkSession session(SparkSession spark, Path folder, List<String> tables) {
    SparkSession session = spark.newSession();
    session.conf().set("spark.sql.shuffle.partitions", "8");
    session.conf().set("spark.sql.ansi.doubleQuotedIdentifiers", "true");
    settings.forEach((name, value) -> session.conf().set("spark." + name, value));
    for (String table : needsAnalyze() ? List.<String>of() : tables) {
      session
          .read()
          .parquet(folder.resolve(table + ".parquet").toString())
          .createOrReplaceTempView(table);
    }
    return session;
  }
}
