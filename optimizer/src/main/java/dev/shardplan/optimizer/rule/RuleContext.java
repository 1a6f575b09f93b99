package dev.shardplan.optimizer.rule;

import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.RelationEstimate;
import java.util.List;
import java.util.Optional;

/**
 * What a {@link Rule} can know beside the operators' own {@linkplain LogicalNode#properties
 * properties}.
 */
public interface RuleContext {
  /**
   * The estimate of an operator that was planned as a whole: not of one inside a block of joins. A
   * normalizing rule gets none.
   */
  Optional<RelationEstimate> estimateOf(LogicalNode node);

  /** The columns that are read of the operator; all of them, if that is not known. */
  List<Column> neededOf(LogicalNode node);

  /** Whether the engine can keep a subplan's rows for several readers. */
  boolean hasTemps();

  /** Whether the engine is sure to be able to compute the aggregate in phases. */
  default boolean splits(AggregateCall call) {
    return call.isDecomposable()
        && !call.function().has(AggregateFunction.Trait.SPLITS_INTO_STATES);
  }
}
