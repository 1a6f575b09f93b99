package dev.shardplan.conformance.random;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Multiplies each price by up to {@code 10^±digits}, so that plans win which would lose. The factor
 * depends only on the seed and the price, so the search sees the same figure each time it asks.
 */
public record PerturbedCosts(CostModel model, long seed, int digits) implements CostModel {
  private double perturb(int operator, double seconds) {
    double draw =
        new SplittableRandom(seed + 31 * Double.doubleToLongBits(seconds) + operator)
            .nextDouble(-1, 1);
    return seconds * Math.pow(10, digits * draw);
  }

  @Override
  public double read(Spread on, double rows, double width, Meter meter) {
    return perturb(0, model.read(on, rows, width, meter));
  }

  @Override
  public double write(Spread on, double rows, double width, Meter meter) {
    return perturb(1, model.write(on, rows, width, meter));
  }

  @Override
  public double evaluate(Spread on, double rows, int operations, Meter meter) {
    return perturb(2, model.evaluate(on, rows, operations, meter));
  }

  @Override
  public double join(
      Spread on,
      JoinShape shape,
      Operator.JoinAlgorithm algorithm,
      Operator.Side build,
      Meter meter) {
    return perturb(3, model.join(on, shape, algorithm, build, meter));
  }

  @Override
  public double aggregate(
      Spread on, double rows, int operations, double groups, double width, Meter meter) {
    return perturb(4, model.aggregate(on, rows, operations, groups, width, meter));
  }

  @Override
  public double sort(Spread on, double rows, double width, double kept, Meter meter) {
    return perturb(5, model.sort(on, rows, width, kept, meter));
  }

  @Override
  public double send(Route route, double rows, double width, Meter meter) {
    return perturb(6, model.send(route, rows, width, meter));
  }

  @Override
  public Optional<CostModel> withLessMemory() {
    return model.withLessMemory().map(smaller -> new PerturbedCosts(smaller, seed, digits));
  }
}
