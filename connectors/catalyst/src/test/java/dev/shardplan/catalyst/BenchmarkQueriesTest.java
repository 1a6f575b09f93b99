package dev.shardplan.catalyst;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * TPC-H, TPC-DS and SSB, as Spark's own tests spell them, give the same answers under our plans.
 */
class BenchmarkQueriesTest {
  /** One query in so many is run. */
  private static final int STRIDE = Integer.getInteger("shardplan.catalyst.stride", 0);

  @ParameterizedTest
  @CsvSource({"tpch, 22, 5", "tpcds, 103, 35", "ssb, 13, 7"})
  void theyGiveWhatTheyGiveWithoutUs(String benchmark, int count, int usualStride)
      throws IOException {
    int stride = STRIDE > 0 ? STRIDE : usualStride;
    List<Path> queries;
    try (Stream<Path> files =
        Files.list(Sessions.TARGET.resolve("spark-tests").resolve(benchmark))) {
      queries = files.sorted().toList();
    }
    assertThat(queries).hasSize(count);
    SparkSession session = Sessions.forced();
    Tally tally = new Tally();
    for (int i = 1 % stride; i < count; i += stride) {
      // Rows that tie under a limit may be any, so all are compared.
      String sql = Files.readString(queries.get(i)).replaceAll("(?i)\\blimit\\s+\\d+\\s*$", "");
      // Spark's copy of one query has an earlier name for a column.
      sql = sql.replaceAll("\\bc_last_review_date\\b", "c_last_review_date_sk");
      switch (benchmark) {
        case "tpch" -> BenchmarkTables.addTpch(session, sql);
        case "tpcds" -> BenchmarkTables.addTpcds(session, sql);
        default -> BenchmarkTables.addSsb(session);
      }
      Sessions.distort(i);
      tally.compare(session, queries.get(i).getFileName().toString(), sql, answer -> true);
    }
    tally.assertNoDifferences(benchmark, count / stride * 3 / 4);
  }
}
