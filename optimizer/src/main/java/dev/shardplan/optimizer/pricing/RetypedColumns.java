package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cost.rows.ColumnEstimate;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.cost.rows.ValueDistribution;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Estimates a plan that is older than the state's type for one of its columns, such as an opaque
 * that is now a uuid. The column's counts still hold, but the plan's constants cannot be compared
 * with the values in its statistics.
 */
record RetypedColumns(RowEstimator estimator) implements RowEstimator {
  /** Whether a plan can read a column as it does: the state declares it so, or more exactly. */
  static boolean canRead(Type planned, Type declared) {
    return planned.kind() == declared.kind()
        || switch (planned.kind()) {
          case OPAQUE -> true;
          case DOUBLE -> declared.kind() == Type.Kind.REAL;
          case TIMESTAMP -> declared.kind() == Type.Kind.TIMESTAMPTZ;
          default -> false;
        };
  }

  @Override
  public RelationEstimate estimate(
      LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
    RelationEstimate estimate = estimator.estimate(node, inputs, assumptions);
    List<Column> retyped =
        node instanceof Scan scan
            ? keepIf(scan.columns(), column -> isRetyped(scan, column))
            : List.of();
    if (retyped.isEmpty()) {
      return estimate;
    }
    Map<Column, ColumnEstimate> columns = new HashMap<>(estimate.columns());
    retyped.forEach(column -> columns.put(column, withoutValues(estimate.column(column))));
    return new RelationEstimate(estimate.rows(), columns, estimate.isGuess());
  }

  @Override
  public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
    return estimator.estimate(block, assumptions);
  }

  /** A real compares with a double as it is. */
  private static boolean isRetyped(Scan scan, Column column) {
    Type declared = scan.table().columns().get(requireNonNull(scan.positions().get(column))).type();
    return declared.kind() != column.type().kind() && !column.type().isNumber();
  }

  private static ColumnEstimate withoutValues(ColumnEstimate column) {
    return new ColumnEstimate(
        column.distinct(),
        column.domain(),
        column.nullFraction(),
        column.width(),
        ValueDistribution.UNKNOWN,
        column.focus(),
        column.origin(),
        column.guess());
  }
}
