package dev.shardplan.cost;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Engine;
import java.util.Optional;

/**
 * Prices operators, in seconds. Each method gives the time of the slowest machine, or infinity for
 * what must not be chosen, and a plan costs the sum of its operators. Row counts are those of the
 * whole relation, and the {@link Spread} says how they are divided; widths are bytes a row.
 *
 * <p>The search calls these methods millions of times and from many threads, so they should
 * allocate nothing and keep no state. No price may be negative.
 */
public interface CostModel {
  /** The built-in model, at the default rates. */
  static CostModel standard() {
    return standard(Engine.GENERIC);
  }

  /** The built-in model, at an engine's rates. */
  static CostModel standard(Engine engine) {
    return new StandardCostModel(engine);
  }

  /** Reads stored rows, from a table or a temp. */
  double read(Spread on, double rows, double width, Meter meter);

  /** Reads a table's rows. By default that is no different from reading a temp's. */
  default double scan(Spread on, double rows, double width, Meter meter) {
    return read(on, rows, width, meter);
  }

  /**
   * Finds so many places in a table or an index, apart from reading them. By default each costs 250
   * operations.
   */
  default double seek(Spread on, double seeks, Meter meter) {
    return evaluate(on, seeks, 250, meter);
  }

  /** Takes rows from a table's source. By default a row costs 100 operations, and a byte one. */
  default double fetch(Spread on, double rows, double width, Meter meter) {
    return evaluate(on, rows, (int) (100 + width), meter);
  }

  /** Stores rows in a temp. */
  double write(Spread on, double rows, double width, Meter meter);

  /** Evaluates expressions with so many operations in all on each row. */
  double evaluate(Spread on, double rows, int operations, Meter meter);

  /** Evaluates operations that compute decimals. By default they cost what the others do. */
  default double evaluateDecimals(Spread on, double rows, int operations, Meter meter) {
    return evaluate(on, rows, operations, meter);
  }

  double join(
      Spread on,
      JoinShape shape,
      Operator.JoinAlgorithm algorithm,
      Operator.Side build,
      Meter meter);

  /** What this model's prices never fall below. A close floor makes large searches much faster. */
  default PriceFloor floor() {
    return PriceFloor.NONE;
  }

  /**
   * Groups rows by hashing.
   *
   * @param groups the groups of all machines added up, so that a partial one counts on each
   * @param width that of an output row
   */
  double aggregate(
      Spread on, double rows, int operations, double groups, double width, Meter meter);

  /** Sorts each machine's rows, of which it keeps at most the first {@code kept}. */
  double sort(Spread on, double rows, double width, double kept, Meter meter);

  /** Sends rows and receives them. */
  double send(Route route, double rows, double width, Meter meter);

  /** This model with half the memory for each operator, for a plan that did not fit as a whole. */
  default Optional<CostModel> withLessMemory() {
    return Optional.empty();
  }
}
