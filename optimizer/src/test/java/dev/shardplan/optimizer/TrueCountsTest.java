package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * With JOB's true row counts and the sum of join sizes as the cost, the search equals a naive one.
 */
class TrueCountsTest {
  private record SumOfJoinSizes() implements CostModel {
    @Override
    public double join(
        Spread on,
        JoinShape shape,
        Operator.JoinAlgorithm algorithm,
        Operator.Side build,
        Meter meter) {
      return shape.outputRows();
    }

    @Override
    public double read(Spread on, double rows, double width, Meter meter) {
      return 0;
    }

    @Override
    public double write(Spread on, double rows, double width, Meter meter) {
      return 0;
    }

    @Override
    public double evaluate(Spread on, double rows, int operations, Meter meter) {
      return 0;
    }

    @Override
    public double aggregate(
        Spread on, double rows, int operations, double groups, double width, Meter meter) {
      return 0;
    }

    @Override
    public double sort(Spread on, double rows, double width, double kept, Meter meter) {
      return 0;
    }

    @Override
    public double send(Route route, double rows, double width, Meter meter) {
      return 0;
    }
  }

  private record TrueCounts(RowEstimator standard, List<String> aliases, double[] counts)
      implements RowEstimator {
    @Override
    public RelationEstimate estimate(
        LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
      return standard.estimate(node, inputs, assumptions);
    }

    @Override
    public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
      int[] bits =
          block.members().stream()
              .mapToInt(
                  member ->
                      1 << aliases.indexOf(((Scan) Subplans.nodes(member.node()).get(0)).alias()))
              .toArray();
      return new JoinEstimates() {
        @Override
        public double rows(long members) {
          return counts[
              IntStream.range(0, bits.length)
                  .map(i -> (members >> i & 1) != 0 ? bits[i] : 0)
                  .sum()];
        }

        @Override
        public RelationEstimate whole() {
          return standard.estimate(block, assumptions).whole().withRows(rows(block.all()));
        }
      };
    }
  }

  /**
   * Tries every split of every set. The file has just the connected sets, so no product is finite.
   */
  private static double naiveOptimum(double[] counts) {
    double[] best = new double[counts.length];
    for (int set = 1; set < counts.length; set++) {
      double inputs = Integer.bitCount(set) == 1 ? 0 : Double.POSITIVE_INFINITY;
      for (int left = (set - 1) & set;
          left > 0 && Double.isFinite(counts[set]);
          left = (left - 1) & set) {
        inputs = Math.min(inputs, best[left] + best[set & ~left]);
      }
      best[set] = Integer.bitCount(set) == 1 ? 0 : inputs + counts[set];
    }
    return best[counts.length - 1];
  }

  @Test
  void everyJobQueryGetsTheBestOrder() throws IOException {
    Path job = Planned.workload("job");
    Cluster cluster = Cluster.load(job.resolve("cluster.json"));
    assertThat(Planned.files(Planned.workload("job-join-graphs"), ".txt"))
        .hasSize(113)
        .allSatisfy(
            graph -> {
              List<String> lines = Files.readAllLines(graph);
              List<String> aliases = Splitter.on(' ').omitEmptyStrings().splitToList(lines.get(1));
              double[] counts = new double[1 << aliases.size()];
              Arrays.fill(counts, Double.POSITIVE_INFINITY);
              lines.stream()
                  .skip(3)
                  .map(line -> line.split(" "))
                  .forEach(
                      count -> counts[Integer.parseInt(count[0])] = Double.parseDouble(count[1]));
              String sql =
                  Files.readString(
                      job.resolve("queries")
                          .resolve(graph.getFileName().toString().replace(".txt", ".sql")));
              Plan plan =
                  Optimizer.forCluster(cluster)
                      .withEstimator(
                          new TrueCounts(RowEstimator.standard(cluster), aliases, counts))
                      .withCostModel(new SumOfJoinSizes())
                      .withoutPricedRewrites()
                      .optimize(Sql.parse(sql, cluster));
              PlanChecker.check(plan, cluster);
              assertThat(plan.estimate().seconds())
                  .as("%s", graph.getFileName())
                  .isEqualTo(naiveOptimum(counts));
            });
  }
}
