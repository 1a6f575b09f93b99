package dev.shardplan.catalyst;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Random queries under random prices give Spark's own answers. */
class RandomQueriesTest {
  private static final int QUERIES_PER_TRY = Integer.getInteger("shardplan.catalyst.queries", 20);

  private final Tally tally = new Tally();

  /** Equal values that are not the same are among them. */
  private static SparkSession withTables(long seed) {
    SparkSession session = Sessions.forced();
    session
        .udf()
        .register(
            "twice",
            (UDF1<Integer, Integer>) value -> value == null ? null : 2 * value,
            DataTypes.IntegerType);
    for (int table = 0; table < 4; table++) {
      String draw =
          "element_at(array(%%s), 1 + pmod(hash(id, %d, %%d), %%d))".formatted(seed % 1000 + table);
      Dataset<Row> rows =
          session
              .range(0, 6 + 4 * table, 1, 2)
              .selectExpr(
                  table == 0
                      ? "id AS k"
                      : draw.formatted("NULL, 0L, 1L, 2L, 3L, 5L", 0, 6) + " AS k",
                  draw.formatted("NULL, 0, 1, 2, 3", 1, 5) + " AS a",
                  "CAST(" + draw.formatted("NULL, 1, 1.5, 2", 2, 4) + " AS decimal(7, 2)) AS d",
                  "CAST(" + draw.formatted("NULL, 1e20BD, -3", 3, 3) + " AS decimal(32, 2)) AS w",
                  draw.formatted("NULL, 0D, -0D, 1.5D, double('NaN')", 4, 5) + " AS x",
                  draw.formatted("NULL, 'a', 'b', 'bc'", 5, 4) + " AS s",
                  draw.formatted("NULL, 'a', 'A', 'b'", 6, 4) + " AS text",
                  "date_add(DATE '2024-01-01', "
                      + draw.formatted("NULL, 0, 1, 2, 3", 7, 5)
                      + ") AS t");
      String folder = Sessions.folder("random").resolve("t" + table).toString();
      (table == 3 ? rows.write().partitionBy("a") : rows.write()).parquet(folder);
      session
          .read()
          .parquet(folder)
          .selectExpr("*", "text COLLATE utf8_lcase AS c")
          .createOrReplaceTempView("t" + table);
    }
    return session;
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(
        random -> random.nextLong(1L << 40) + Long.getLong("shardplan.seed", 0));
  }

  @Property(seed = "17", tries = 3, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void ourPlansChangeNoAnswer(@ForAll("seeds") long first) {
    SparkSession session = withTables(first);
    for (long seed = first; seed < first + QUERIES_PER_TRY; seed++) {
      session.conf().set("spark.sql.adaptive.enabled", seed % 4 != 0);
      session.conf().set("spark.sql.codegen.wholeStage", seed % 10 == 0);
      session.conf().set("spark.sql.autoBroadcastJoinThreshold", seed % 3 == 0 ? "-1" : "10m");
      session.conf().set("spark.sql.ansi.enabled", seed % 7 != 0);
      Sessions.distort(seed);
      tally.compare(
          session, "seed " + seed, new RandomSql(seed).query(), answer -> answer.error().isEmpty());
    }
  }

  @AfterProperty
  void noneDifferedAndMostWereChanged() {
    tally.assertNoDifferences("Random queries", 2 * QUERIES_PER_TRY, "runtime filters");
  }
}
