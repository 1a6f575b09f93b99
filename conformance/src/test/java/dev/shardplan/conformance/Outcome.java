package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Ordering;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a query gives: its rows as texts in sorted order, or else an error. */
record Outcome(List<List<String>> rows, @Nullable Exception error) {
  private static final String SYNTAX_ERROR = "42601";

  static Outcome ours(String sql, Optimizer optimizer) {
    Cluster cluster = optimizer.cluster();
    try {
      Plan plan = optimizer.optimize(Sql.parse(sql, cluster));
      PlanChecker.check(plan, cluster);
      QueryResult result = EmbeddedExecutor.forCluster(cluster).run(plan);
      return of(
          mapAll(
              result.rows(),
              row ->
                  IntStream.range(0, row.size())
                      .mapToObj(
                          i ->
                              row.get(i) == null
                                  ? "NULL"
                                  : result.columns().get(i).type().toText(row.get(i)))
                      .toList()));
    } catch (InvalidQueryException | EvaluationException e) {
      return new Outcome(List.of(), e);
    }
  }

  static Outcome theirs(String sql, Reference postgres) {
    try {
      return of(
          mapAll(
              postgres.firstRows(
                  sql,
                  Integer.MAX_VALUE,
                  (result, column) ->
                      result.getObject(column) instanceof Boolean truth
                          ? truth
                          : result.getString(column)),
              row -> row.stream().map(value -> Objects.toString(value, "NULL")).toList()));
    } catch (SQLException e) {
      return new Outcome(List.of(), e);
    }
  }

  private static Outcome of(List<List<String>> rows) {
    return new Outcome(Ordering.<String>natural().lexicographical().sortedCopy(rows), null);
  }

  boolean fails() {
    return error != null;
  }

  boolean isSyntaxError() {
    return error instanceof SQLException theirs && theirs.getSQLState().equals(SYNTAX_ERROR);
  }

  /** Whether both give the same rows, or both fail. */
  boolean agreesWith(Outcome other) {
    return fails() == other.fails() && rows.equals(other.rows);
  }

  @Override
  public String toString() {
    return error == null ? rows.toString() : String.valueOf(error.getMessage());
  }
}
