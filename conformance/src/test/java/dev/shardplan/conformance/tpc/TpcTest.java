package dev.shardplan.conformance.tpc;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.Reference;
import dev.shardplan.conformance.Rows;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The TPC-H and TPC-DS queries plan, and give DuckDB's rows. See docs/testing.md. */
class TpcTest {
  private static final Pattern LAST_LIMIT = Pattern.compile("(?i)LIMIT \\d+[\\s;]*$");

  @ParameterizedTest
  @EnumSource
  void everyQueryPlansOnItsClusterState(Workload workload) throws IOException {
    Cluster cluster = workload.cluster();
    Optimizer optimizer = Optimizer.forCluster(cluster);
    for (String name : workload.queryNames()) {
      Plan plan = optimizer.optimize(Sql.parse(workload.sql(name), cluster));
      assertThatCode(() -> PlanChecker.check(plan, cluster)).as(name).doesNotThrowAnyException();
      assertThat(plan.estimate().seconds()).as(name).isPositive().isFinite();
    }
  }

  @TestFactory
  Stream<DynamicTest> tpchGivesDuckDbsRows() throws IOException, SQLException {
    return comparisons(Workload.TPCH);
  }

  @TestFactory
  Stream<DynamicTest> tpcdsGivesDuckDbsRows() throws IOException, SQLException {
    return comparisons(Workload.TPCDS);
  }

  static double scaleOf(Workload workload) {
    return Double.parseDouble(
        System.getProperty("shardplan." + Names.of(workload) + ".scale", "0.01"));
  }

  private static Stream<DynamicTest> comparisons(Workload workload)
      throws IOException, SQLException {
    GeneratedData data = new GeneratedData(workload, scaleOf(workload));
    return comparisons(
        workload,
        data,
        Maps.toMap(
            List.of(data.on(1), data.on(4)),
            cluster -> plan -> EmbeddedExecutor.forCluster(cluster).run(plan).rows()));
  }

  /** Each query on each cluster, by that cluster's executor. The last test closes the data. */
  static Stream<DynamicTest> comparisons(
      Workload workload,
      GeneratedData data,
      Map<Cluster, Function<Plan, List<List<Object>>>> executors) {
    Set<Cluster> clusters = executors.keySet();
    List<String> withRows = new ArrayList<>();
    Stream<DynamicTest> queries =
        workload.queryNames().stream()
            .map(
                name ->
                    DynamicTest.dynamicTest(
                        name,
                        () -> {
                          String sql = workload.sql(name);
                          List<List<Object>> expected;
                          try {
                            expected = data.reference().query(sql);
                          } catch (SQLException e) {
                            // At a small scale, a sum that a query divides by can be zero.
                            assertThat(e.getMessage()).contains("Division by zero");
                            clusters.forEach(
                                cluster ->
                                    assertThatThrownBy(
                                            () ->
                                                run(
                                                    Sql.parse(sql, cluster),
                                                    cluster,
                                                    executors.get(cluster)))
                                        .hasMessageContaining("division by zero"));
                            return;
                          }
                          if (!expected.isEmpty()) {
                            withRows.add(name);
                          }
                          for (Cluster cluster : clusters) {
                            compare(
                                name + " on " + cluster.machines().size(),
                                sql,
                                expected,
                                cluster,
                                executors.get(cluster),
                                data.reference());
                          }
                        }));
    DynamicTest last =
        DynamicTest.dynamicTest(
            "most queries return rows",
            () -> {
              data.close();
              System.out.printf(
                  "%s at scale %s: %d queries return rows%n",
                  workload, scaleOf(workload), withRows.size());
              assertThat(withRows).hasSizeGreaterThan(workload.queryNames().size() * 2 / 3);
            });
    return Stream.concat(queries, Stream.of(last));
  }

  /** Rows that tie in the query's order may come in any order, and a limit may keep any of them. */
  static void compare(
      String what,
      String sql,
      List<List<Object>> expected,
      Cluster cluster,
      Function<Plan, List<List<Object>>> executor,
      Reference reference)
      throws SQLException {
    LogicalPlan query = Sql.parse(sql, cluster);
    List<List<Object>> actual = run(query, cluster, executor);
    if (Rows.sameInOrder(expected, actual)) {
      return;
    }
    String failure = what + " gives " + Rows.difference(expected, actual);
    assertThat(query.root()).as(failure).isInstanceOf(Sort.class);
    assertThat(Rows.sameInOrder(sortKeys(query, expected), sortKeys(query, actual)))
        .as(failure)
        .isTrue();
    assertThat(Rows.without(actual, reference.query(LAST_LIMIT.matcher(sql).replaceFirst(""))))
        .as(failure)
        .isEmpty();
  }

  private static List<List<Object>> run(
      LogicalPlan query, Cluster cluster, Function<Plan, List<List<Object>>> executor) {
    Plan plan = Optimizer.forCluster(cluster).optimize(query);
    PlanChecker.check(plan, cluster);
    return executor.apply(plan);
  }

  private static List<List<Object>> sortKeys(LogicalPlan query, List<List<Object>> rows) {
    List<Column> outputs = mapAll(query.outputs(), LogicalPlan.Output::column);
    List<Column> keys = keepIf(SortKey.columnsOf(((Sort) query.root()).keys()), outputs::contains);
    assertThat(keys).as("the sort keys among the outputs").isNotEmpty();
    return mapAll(rows, row -> keys.stream().map(key -> row.get(outputs.indexOf(key))).toList());
  }
}
