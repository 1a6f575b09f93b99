package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.benchmarks.ShardedApplication.Counters;
import dev.shardplan.benchmarks.ShardedApplication.Query;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.PreparedQuery;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** An application's everyday queries read its large tables through indexes alone. */
class ShardedApplicationTest {
  private static final int RUNS = 8;

  private static ShardedApplication application;
  private static Cluster analyzed;
  private static Connection whole;

  @BeforeAll
  static void load(@TempDir Path folder) throws IOException, SQLException {
    assumeTrue(
        ShardedApplication.server().isPresent() || "true".equals(System.getenv("CI")),
        "no PostgreSQL server; run the tests through .ci/with-postgres");
    application = ShardedApplication.load(ShardedApplication.server().orElseThrow(), 40_000);
    analyzed = application.analyzed(folder);
    whole = application.unsharded();
    application.takeCounters();
  }

  @AfterAll
  static void close() throws SQLException {
    if (whole != null) {
      whole.close();
    }
  }

  static Stream<Arguments> noLargeTableIsScanned() {
    return ShardedApplication.QUERIES.stream()
        .flatMap(
            query ->
                Stream.of(true, false)
                    .map(placed -> Arguments.of(Named.of(query.name(), query), placed)));
  }

  /** The server changes to a generic plan of its own after five runs. */
  @ParameterizedTest
  @MethodSource
  void noLargeTableIsScanned(Query query, boolean isPlaced) throws SQLException {
    Cluster cluster = isPlaced ? ShardedApplication.placed(analyzed) : analyzed;
    PreparedQuery prepared = ShardedApplication.prepare(query, cluster);
    for (int run = 0; run < RUNS; run++) {
      List<Object> values = query.values().apply(run * 97);
      Plan custom =
          Optimizer.forCluster(cluster)
              .optimize(
                  Sql.parse(query.sql(), cluster).bind(ParameterValues.inOrder(values.toArray())));
      List<String> expected = expected(query, values);
      assertThat(expected).isNotEmpty();
      assertThat(texts(query, prepared.run(values.toArray()))).isEqualTo(expected);
      assertThat(texts(query, EmbeddedExecutor.forCluster(cluster).run(custom)))
          .isEqualTo(expected);
    }
    Map<String, Counters> counters = application.takeCounters();
    assertThat(counters)
        .hasSameSizeAs(ShardedApplication.LARGE_TABLES)
        .allSatisfy(
            (table, counts) -> {
              assertThat(counts.sequentialScans()).as("scans of " + table).isZero();
              assertThat(counts.rowsRead()).as("rows of " + table).isLessThan(2 * RUNS * 100);
            });
    assertThat(counters.values()).anyMatch(counts -> counts.indexScans() >= 2 * RUNS);
  }

  private static List<String> expected(Query query, List<Object> values) throws SQLException {
    try (PreparedStatement statement = whole.prepareStatement(query.sql())) {
      for (int i = 0; i < values.size(); i++) {
        statement.setObject(
            i + 1, values.get(i) instanceof Instant time ? Timestamp.from(time) : values.get(i));
      }
      List<String> rows = new ArrayList<>();
      for (ResultSet result = statement.executeQuery(); result.next(); ) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(
              result.getObject(i) instanceof Timestamp time
                  ? Values.toText(time.toInstant())
                  : result.getString(i));
        }
        rows.add(row.toString());
      }
      return comparable(query, rows);
    }
  }

  private static List<String> texts(Query query, QueryResult result) {
    return comparable(query, mapAll(result.rows(), row -> mapAll(row, Values::toText).toString()));
  }

  private static List<String> comparable(Query query, List<String> rows) {
    return query.sql().contains("ORDER BY") ? rows : ImmutableList.sortedCopyOf(rows);
  }
}
