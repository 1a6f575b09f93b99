package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.benchmarks.LargeInput.list;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Large inputs plan in a small heap and stack, which the pom sets. Their growth is told by the
 * bytes that they allocate, since those do not depend on the machine's load.
 */
class LargeInputTest {
  private static final Cluster TPCH = Cluster.spec("tpch-8");
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** For ten times the input; quadratic growth would give a hundred. */
  private static final double MOST_GROWTH = 16;

  /** The first run loads classes and the cluster's layouts, so the second is counted. */
  private static double allocatedBy(Runnable work) {
    work.run();
    long before = THREADS.getCurrentThreadAllocatedBytes();
    work.run();
    return (double) (THREADS.getCurrentThreadAllocatedBytes() - before);
  }

  private static double allocatedBy(Cluster cluster, String sql) {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    PlanChecker.check(optimizer.optimize(Sql.parse(sql, cluster)), cluster);
    return allocatedBy(() -> optimizer.optimize(Sql.parse(sql, cluster)));
  }

  /**
   * Each operator lists its columns, so the plan itself is quadratic. The search must add no
   * factor.
   */
  @Test
  void allColumnsOfAChainOfLeftJoinsTakeNoMoreThanThePlanNeeds() {
    Cluster cluster = new GeneratedJoin(GeneratedJoin.Kind.CHAIN, 512, 1).cluster();
    IntFunction<String> chain =
        size ->
            "SELECT * FROM t0"
                + IntStream.range(1, size)
                    .mapToObj(i -> " LEFT JOIN t%d ON t%d.r%1$d = t%1$d.id".formatted(i, i - 1))
                    .collect(joining());
    assertThat(allocatedBy(cluster, chain.apply(512)) / allocatedBy(cluster, chain.apply(128)))
        .isLessThan(4.0 * 4);
  }

  @ParameterizedTest
  @EnumSource
  void growsNoFasterThanItsInput(LargeInput input) {
    int size = input.fullSize;
    double tenth = allocatedBy(input.cluster(TPCH, size / 10), input.sql(size / 10));
    assertThat(allocatedBy(input.cluster(TPCH, size), input.sql(size)))
        .isLessThan(MOST_GROWTH * tenth);
  }

  @ParameterizedTest
  @EnumSource(names = {"MACHINES", "TABLES"})
  void aLargeClusterAddsLittle(LargeInput input) {
    for (String sql : List.of(LargeInput.REVENUE, "SELECT * FROM orders WHERE o_orderkey = 7")) {
      assertThat(allocatedBy(input.cluster(TPCH, input.fullSize), sql))
          .as(sql)
          .isLessThan(2 * allocatedBy(TPCH, sql));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "JOIN orders t@ ON t#.o_custkey = t@.o_orderkey",
    "JOIN orders t@ ON t0.o_custkey = t@.o_custkey AND t@.o_custkey <> @",
    "JOIN customer t@ ON t0.o_custkey = t@.c_custkey"
  })
  void aJoinOfAThousandTablesIsBoundAndRewrittenInLinearSpace(String join) {
    assertLinear(
        1_000,
        size ->
            Sql.parse(
                "SELECT count(*) FROM orders t0 "
                    + list(size, " ", i -> join.replace("#", "" + i).replace("@", "" + (i + 1))),
                TPCH));
  }

  @Test
  void aTreeOfFiveThousandTablesIsBuiltAndRewrittenInLinearSpace() {
    assertLinear(
        5_000,
        size -> {
          Random random = new Random(1);
          PlanBuilder tables = PlanBuilder.over(TPCH);
          Relation tree = tables.scan("orders", "t0");
          for (int i = 1; i < size; i++) {
            tree =
                tree.join(
                    tables.scan("orders", "t" + i),
                    column("t" + random.nextInt(i), "o_custkey").eq(column("t" + i, "o_orderkey")));
          }
          return tree.aggregate(Terms.count()).build();
        });
  }

  private static void assertLinear(int size, IntFunction<LogicalPlan> query) {
    Optimizer optimizer = Optimizer.forCluster(TPCH);
    double tenth = allocatedBy(() -> optimizer.normalize(query.apply(size / 10)));
    assertThat(allocatedBy(() -> optimizer.normalize(query.apply(size))))
        .isLessThan(MOST_GROWTH * tenth);
  }
}
