package dev.shardplan.cost;

import dev.shardplan.algebra.physical.Operator;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Prices as another model does, except where a subclass overrides a method. It promises no {@link
 * #floor}, since the other's need not hold of the subclass's prices.
 */
public abstract class ForwardingCostModel implements CostModel {
  private final CostModel other;
  private final UnaryOperator<CostModel> constructor;

  /** The constructor makes this model over another, for a plan that must fit in less memory. */
  protected ForwardingCostModel(CostModel other, UnaryOperator<CostModel> constructor) {
    this.other = other;
    this.constructor = constructor;
  }

  @Override
  public double read(Spread on, double rows, double width, Meter meter) {
    return other.read(on, rows, width, meter);
  }

  @Override
  public double scan(Spread on, double rows, double width, Meter meter) {
    return other.scan(on, rows, width, meter);
  }

  @Override
  public double seek(Spread on, double seeks, Meter meter) {
    return other.seek(on, seeks, meter);
  }

  @Override
  public double fetch(Spread on, double rows, double width, Meter meter) {
    return other.fetch(on, rows, width, meter);
  }

  @Override
  public double write(Spread on, double rows, double width, Meter meter) {
    return other.write(on, rows, width, meter);
  }

  @Override
  public double evaluate(Spread on, double rows, int operations, Meter meter) {
    return other.evaluate(on, rows, operations, meter);
  }

  @Override
  public double evaluateDecimals(Spread on, double rows, int operations, Meter meter) {
    return other.evaluateDecimals(on, rows, operations, meter);
  }

  @Override
  public double join(
      Spread on,
      JoinShape shape,
      Operator.JoinAlgorithm algorithm,
      Operator.Side build,
      Meter meter) {
    return other.join(on, shape, algorithm, build, meter);
  }

  @Override
  public double aggregate(
      Spread on, double rows, int operations, double groups, double width, Meter meter) {
    return other.aggregate(on, rows, operations, groups, width, meter);
  }

  @Override
  public double sort(Spread on, double rows, double width, double kept, Meter meter) {
    return other.sort(on, rows, width, kept, meter);
  }

  @Override
  public double send(Route route, double rows, double width, Meter meter) {
    return other.send(route, rows, width, meter);
  }

  @Override
  public Optional<CostModel> withLessMemory() {
    return other.withLessMemory().map(constructor);
  }
}
