package dev.shardplan.optimizer.priced;

import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.Optional;

/** Spares a query the planning of a variant that is unlikely to pay. */
final class Sizes {
  /** One machine deals with fewer rows in about the time that another fragment takes to start. */
  private static final double FEWEST_LARGE = 100_000;

  private Sizes() {}

  /** The estimate, if the operator has one and is not small. */
  static Optional<RelationEstimate> ifLarge(LogicalNode node, RuleContext context) {
    return context.estimateOf(node).filter(rows -> rows.rows() >= FEWEST_LARGE);
  }
}
