package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.spark.SparkExecutor;
import dev.shardplan.spark.SparkQuery;
import dev.shardplan.spark.SparkSessions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Runs plans on Spark, and asserts that the joins and exchanges which it executes are the plan's.
 */
public final class OnSpark implements AutoCloseable {
  private static final String INTERPRETED = "interpreted";

  private final SparkSession spark;
  private final Multiset<String> seen = HashMultiset.create();

  public OnSpark(String master) {
    spark = SparkSessions.start(master);
  }

  /** How often each kind of join and exchange has run. */
  public Multiset<String> seen() {
    return seen;
  }

  public Function<Plan, List<List<Object>>> executorFor(Cluster cluster) {
    SparkExecutor executor = SparkExecutor.of(spark, cluster);
    return plan -> {
      SparkQuery query = executor.prepare(plan);
      List<List<Object>> rows = query.collect();
      assertSameSteps(plan, query.trees());
      return rows;
    };
  }

  /**
   * Spark has a tree for each temp, each Bloom filter and the result, and for a loop's anchor and
   * what its rounds share. The trees of a round are gone when it ends.
   */
  private void assertSameSteps(Plan plan, List<SparkPlan> trees) {
    List<List<String>> planned = new ArrayList<>();
    for (Fragment fragment : plan.fragments()) {
      if (fragment == plan.result()
          || (fragment.root().operator() instanceof Operator.Temp
              && plan.workingTablesOf(fragment.root()).isEmpty())) {
        planned.add(steps(fragment.root(), plan, planned));
      }
    }
    List<List<String>> executed = mapAll(trees, OnSpark::steps);
    executed.forEach(seen::addAll);
    // Which joins are interpreted depends on how their keys are held, which the plan does not say.
    assertThat(executed)
        .as("the joins and exchanges of %s", trees)
        .usingElementComparator((one, other) -> match(one, other) ? 0 : 1)
        .containsExactlyInAnyOrderElementsOf(planned);
  }

  private static boolean match(List<String> one, List<String> other) {
    return one.size() == other.size()
        && IntStream.range(0, one.size())
            .allMatch(
                i ->
                    one.get(i).equals(other.get(i))
                        || (List.of(one.get(i), other.get(i)).contains("join " + INTERPRETED)
                            && one.get(i).startsWith("join")
                            && other.get(i).startsWith("join")));
  }

  /**
   * The tree's leaves, joins and exchanges, each after its inputs. Adds the trees of its Bloom
   * filters.
   */
  private static List<String> steps(PhysicalNode node, Plan plan, List<List<String>> trees) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Receive receive) {
      return steps(plan.fragments().get(receive.fragment()).root(), plan, trees);
    }
    if (operator instanceof LoopOperator.Loop) {
      addInvariants(node.inputs().get(1), plan, trees);
      trees.add(steps(node.input(), plan, trees));
      return List.of("temp");
    }
    if (operator instanceof Operator.Join join
        && join.residual() instanceof Call call
        && call.function() == KeyFilters.MIGHT_CONTAIN) {
      List<String> filter = steps(node.inputs().get(1), plan, trees);
      // The filter's own broadcast is made from the driver, outside any tree.
      trees.add(
          Iterables.getLast(filter).equals("broadcast")
              ? filter.subList(0, filter.size() - 1)
              : filter);
      return concat(steps(node.input(), plan, trees), List.of("bloom filter"));
    }
    List<String> steps = new ArrayList<>();
    node.inputs().forEach(input -> steps.addAll(steps(input, plan, trees)));
    if (operator instanceof Operator.Scan scan) {
      steps.add("scan " + scan.table().name());
    } else if (operator instanceof Operator.TempScan) {
      steps.add("temp");
    } else if (operator instanceof Operator.Send send) {
      steps.add(
          Names.of(
              send.routing() == Operator.Routing.ORDERED_GATHER
                  ? Operator.Routing.GATHER
                  : send.routing()));
    } else if (operator instanceof Operator.Join join) {
      boolean hasKeys =
          join.algorithm() != Operator.JoinAlgorithm.NESTED_LOOP && !join.keys().isEmpty();
      steps.add(
          join.algorithm() == Operator.JoinAlgorithm.MERGE
              ? "join by merge"
              : join(hasKeys, join.build() == Operator.Side.LEFT));
    }
    return steps;
  }

  private static List<String> steps(SparkPlan node) {
    List<String> steps = new ArrayList<>();
    CollectionConverters.asJava(node.children()).forEach(child -> steps.addAll(steps(child)));
    if (node.nodeName().startsWith("DriverScan ")) {
      steps.add(node.nodeName().replace("DriverScan", "scan"));
    } else if (node.nodeName().equals("TempScan")) {
      steps.add("temp");
    } else if (node.nodeName().equals("InterpretedJoin")) {
      steps.add("join " + INTERPRETED);
    } else if (node instanceof FilterExec filter
        && filter.condition().toString().contains("BloomFilter")) {
      steps.add("bloom filter");
    } else if (node instanceof BroadcastExchangeExec) {
      steps.add("broadcast");
    } else if (node instanceof ShuffleExchangeExec shuffle) {
      steps.add(shuffle.outputPartitioning() == SinglePartition$.MODULE$ ? "gather" : "hash");
    } else if (node instanceof SortMergeJoinExec) {
      steps.add("join by merge");
    } else if (node instanceof BroadcastNestedLoopJoinExec loop) {
      steps.add(join(false, loop.buildSide() == BuildLeft$.MODULE$));
    } else if (node instanceof HashJoin hash) {
      steps.add(
          join(
              !hash.leftKeys().head().foldable() || !hash.rightKeys().head().foldable(),
              hash.buildSide() == BuildLeft$.MODULE$));
    }
    return steps;
  }

  private static void addInvariants(PhysicalNode node, Plan plan, List<List<String>> trees) {
    for (PhysicalNode source : plan.sourcesOf(node)) {
      boolean isInvariant = plan.workingTablesOf(source).isEmpty();
      if (isInvariant && node.operator() instanceof LoopOperator.Materialize) {
        trees.add(steps(source, plan, trees));
      } else if (!(isInvariant && node.operator() instanceof Operator.TempScan)) {
        addInvariants(source, plan, trees);
      }
    }
  }

  private static String join(boolean hashes, boolean buildsLeft) {
    return (hashes ? "join by hash" : "join by loop")
        + (buildsLeft ? ", left built" : ", right built");
  }

  @Override
  public void close() {
    spark.stop();
  }
}
