package dev.shardplan.catalyst;

import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.ForwardingCostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.Optimizer;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/** False sizes and prices, under which losing plans win. */
final class Distortion extends ForwardingCostModel {
  private final double[] factors;

  private Distortion(CostModel other, double[] factors) {
    super(other, model -> new Distortion(model, factors));
    this.factors = factors;
  }

  static Optimizer of(Optimizer optimizer, long seed) {
    Random random = new Random(new Random(seed).nextLong());
    double growth = List.of(1.0, 1e3, 1e6).get(random.nextInt(3));
    double[] factors =
        random.doubles(4, -1.5, 1.5).map(exponent -> Math.pow(10, exponent)).toArray();
    RowEstimator standard = RowEstimator.standard(optimizer.cluster());
    return optimizer
        .withCostModel(new Distortion(CostModel.standard(), factors))
        .withEstimator(
            new RowEstimator() {
              @Override
              public RelationEstimate estimate(
                  LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
                RelationEstimate rows = standard.estimate(node, inputs, assumptions);
                return node instanceof Scan scan && (seed + scan.table().name().hashCode()) % 3 != 0
                    ? rows.withRows(rows.rows() * growth)
                    : rows;
              }

              @Override
              public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
                return standard.estimate(block, assumptions);
              }
            });
  }

  @Override
  public double scan(Spread on, double rows, double width, Meter meter) {
    return factors[0] * super.scan(on, rows, width, meter);
  }

  @Override
  public double join(
      Spread on,
      JoinShape shape,
      Operator.JoinAlgorithm algorithm,
      Operator.Side build,
      Meter meter) {
    return factors[1] * super.join(on, shape, algorithm, build, meter);
  }

  @Override
  public double aggregate(
      Spread on, double rows, int operations, double groups, double width, Meter meter) {
    return factors[2] * super.aggregate(on, rows, operations, groups, width, meter);
  }

  @Override
  public double send(Route route, double rows, double width, Meter meter) {
    return factors[3] * super.send(route, rows, width, meter);
  }

  @Override
  public Optional<CostModel> withLessMemory() {
    return Optional.empty();
  }
}
