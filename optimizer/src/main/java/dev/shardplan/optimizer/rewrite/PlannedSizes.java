package dev.shardplan.optimizer.rewrite;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.RelationEstimate;
import java.util.List;
import java.util.Optional;

/**
 * What planning has found out about a query's operators, for a priced rewrite to choose its places
 * by.
 */
public interface PlannedSizes {
  /**
   * The estimate of an operator that was planned as a whole: not of one inside a block of joins.
   */
  Optional<RelationEstimate> estimateOf(LogicalNode node);

  /** The columns that are needed of the operator; all of them, if that is not known. */
  List<Column> neededOf(LogicalNode node);
}
