package dev.shardplan.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.math.Quantiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PreparedPlan;
import dev.shardplan.sql.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Times the planning of a point query beside PostgreSQL's, and the binding of a prepared one. Run
 * it under {@code .ci/with-postgres}. See docs/performance.md.
 */
public final class PointQueries {
  private static final int ROUNDS = 5;
  private static final long WARM_UP_NANOS = 8_000_000_000L;
  private static final int CALLS_IN_A_SAMPLE = 200;
  private static final int SAMPLES = 201;
  private static final Pattern PLANNING_TIME = Pattern.compile("Planning Time: ([0-9.]+) ms");

  private static final String STATE =
      """
      {"machines": [{"name": "n", "count": 16}], "tables": [
        {"name": "users", "rows": 100000, "primaryKey": ["id"],
         "columns": [{"name": "id", "type": "bigint"}, {"name": "email", "type": "text"},
                     {"name": "name", "type": "text"}, {"name": "country", "type": "text"}],
         "indexes": [{"columns": ["email"], "unique": true}],
         "placement": {"type": "hash", "columns": ["id"], "shards": 64}}]}
      """;

  private PointQueries() {}

  public static void main(String[] arguments) throws SQLException {
    Cluster cluster = Cluster.parse(STATE);
    Optimizer optimizer = Optimizer.forCluster(cluster);
    try (Connection server =
            DriverManager.getConnection(
                "jdbc:postgresql://" + System.getenv("SHARDPLAN_TEST_POSTGRES") + "/postgres",
                "shardplan",
                System.getenv("SHARDPLAN_TEST_PASSWORD"));
        Statement postgres = server.createStatement()) {
      postgres.execute(
          """
          CREATE TEMP TABLE users (id bigint PRIMARY KEY, email text UNIQUE, name text, country text);
          INSERT INTO users SELECT i, 'user' || i, 'name', 'de' FROM generate_series(1, 100000) i;
          ANALYZE users
          """);
      System.out.println(
          "by    | PostgreSQL us | plan us, times as fast | bind us, share of planning");
      for (String column : List.of("id", "email")) {
        String generic = "SELECT * FROM users WHERE " + column + " = $1";
        IntFunction<Object> value = column.equals("id") ? i -> (long) i : i -> "user" + i;
        IntFunction<String> sql = i -> generic.replace("$1", "'" + value.apply(i) + "'");
        List<LogicalPlan> queries =
            IntStream.range(0, CALLS_IN_A_SAMPLE)
                .mapToObj(i -> Sql.parse(sql.apply(i), cluster))
                .toList();
        PreparedPlan prepared = optimizer.prepare(Sql.parse(generic, cluster));
        IntFunction<Plan> planning = i -> optimizer.optimize(queries.get(i));
        IntFunction<Plan> binding = i -> prepared.bind(ParameterValues.inOrder(value.apply(i)));
        for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
          micros(planning);
          micros(binding);
        }
        double[][] rounds = new double[3][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
          rounds[0][round] = microsOf(postgres, sql);
          rounds[1][round] = micros(planning);
          rounds[2][round] = micros(binding);
        }
        double theirs = Quantiles.median().compute(rounds[0]);
        double plan = Quantiles.median().compute(rounds[1]);
        double bind = Quantiles.median().compute(rounds[2]);
        System.out.printf(
            Locale.ROOT,
            "%-5s | %13.1f | %7.1f, %4.1f          | %7.2f, %.2f%n",
            column,
            theirs,
            plan,
            theirs / plan,
            bind,
            bind / plan);
      }
    }
  }

  @CanIgnoreReturnValue
  private static double micros(IntFunction<Plan> call) {
    double[] samples = new double[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
      long start = System.nanoTime();
      for (int i = 0; i < CALLS_IN_A_SAMPLE; i++) {
        checkState(!call.apply(i).fragments().isEmpty());
      }
      samples[sample] = (System.nanoTime() - start) / 1e3 / CALLS_IN_A_SAMPLE;
    }
    return Quantiles.median().compute(samples);
  }

  /** The server's own figure, which leaves out parsing, as ours does. */
  private static double microsOf(Statement postgres, IntFunction<String> sql) throws SQLException {
    List<Double> samples = new ArrayList<>();
    for (int i = 0; i < 10 * SAMPLES; i++) {
      try (ResultSet lines = postgres.executeQuery("EXPLAIN (SUMMARY) " + sql.apply(i))) {
        while (lines.next()) {
          Matcher time = PLANNING_TIME.matcher(lines.getString(1));
          if (time.find()) {
            samples.add(Double.parseDouble(time.group(1)) * 1e3);
          }
        }
      }
    }
    return Quantiles.median().compute(samples);
  }
}
