package dev.shardplan.benchmarks.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.catalyst.ShardplanExplain;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.spark.SparkExecutor;
import dev.shardplan.spark.Traffic;
import dev.shardplan.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Runs one query at a time with each contender. They take turns, so that none has a warmer JVM, and
 * each one's time includes planning.
 *
 * @param optimizer our executor's, if that takes part
 */
record Heat(
    SparkSession spark,
    Map<Contender, SparkSession> sessions,
    @Nullable Optimizer optimizer,
    Answers answers) {
  /**
   * Also has the extension gather its statistics, whose time is how much longer the first planning
   * takes than the second.
   */
  void warmUp(Collection<String> queries) throws SQLException {
    String first = queries.iterator().next();
    sessions.forEach(
        (contender, session) -> {
          if (contender != Contender.EXTENSION) {
            session.sql(first).collectAsList();
            queries.forEach(sql -> session.sql(sql).queryExecution().optimizedPlan());
          }
        });
    if (sessions.containsKey(Contender.EXTENSION)) {
      Traffic gathering = Traffic.of(spark, () -> queries.forEach(this::explain));
      Traffic planning = Traffic.of(spark, () -> queries.forEach(this::explain));
      System.out.printf(
          Locale.ROOT,
          "The extension's statistics take %.1f s for all queries, once. After that, planning them takes %.1f s with Spark's own rules.%n%n",
          gathering.seconds() - planning.seconds(),
          planning.seconds());
    }
    run("", first, 1);
  }

  String explain(String sql) {
    SparkSession session = sessions.get(Contender.EXTENSION);
    return session == null ? "" : ShardplanExplain.of(session.sql(sql));
  }

  @CanIgnoreReturnValue
  Report.Line run(String name, String sql, int runs) throws SQLException {
    Map<Contender, Traffic> fastest = new EnumMap<>(Contender.class);
    Map<Contender, List<List<@Nullable Object>>> rows = new EnumMap<>(Contender.class);
    List<Contender> turns =
        new ArrayList<>(
            concat(optimizer == null ? List.of() : List.of(Contender.EXECUTOR), sessions.keySet()));
    for (int run = 0; run < runs; run++) {
      Collections.rotate(turns, 1);
      for (Contender contender : turns) {
        fastest.merge(
            contender,
            Traffic.of(spark, () -> rows.put(contender, rowsOf(contender, sql))),
            (one, other) -> one.seconds() <= other.seconds() ? one : other);
      }
    }
    List<List<@Nullable Object>> executors = rows.get(Contender.EXECUTOR);
    List<List<@Nullable Object>> extensions = rows.get(Contender.EXTENSION);
    List<List<@Nullable Object>> sparks = rows.get(Contender.DEFAULTS);
    return new Report.Line(
        name,
        optimizer == null ? Double.NaN : plan(optimizer, sql).estimate().seconds(),
        fastest,
        explain(sql).contains("Changed"),
        (executors == null || answers.match(sql, executors))
            && (extensions == null || sparks == null || Answers.agree(extensions, sparks)));
  }

  private List<List<@Nullable Object>> rowsOf(Contender contender, String sql) {
    SparkSession session = sessions.get(contender);
    return session == null
        ? SparkExecutor.of(spark, requireNonNull(optimizer).cluster())
            .prepare(plan(optimizer, sql))
            .collect()
        : mapAll(session.sql(sql).collectAsList(), row -> CollectionConverters.asJava(row.toSeq()));
  }

  private static Plan plan(Optimizer optimizer, String sql) {
    return optimizer.optimize(Sql.parse(sql, optimizer.cluster()));
  }
}
