package dev.shardplan.optimizer.join;

import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.optimizer.distribution.Candidate;
import org.jspecify.annotations.Nullable;

/**
 * One plan of a sub-join, as numbers and places. In the memo it is the cheapest known for its
 * place, and is overwritten by a cheaper one.
 */
final class Choice {
  final Place place;
  double cost;

  /** Whether larger sets have yet to be planned with this cost. */
  boolean isNew;

  /** A single member's plan, or a join's once it has been built as the fields below say. */
  @Nullable Candidate plan;

  @Nullable SubJoin left;
  @Nullable SubJoin right;

  /** Where each input is when it is joined. A keyed place with no classes stands for all keys. */
  @Nullable Place leftAt;

  @Nullable Place rightAt;

  /** The input, if any, that must be there by a plan of its own, and not by a send. */
  @Nullable Side stays;

  @Nullable SpreadJoin spread;

  Choice(Place place, double cost) {
    this.place = place;
    this.cost = cost;
  }

  void joins(JoinStep step, Place leftPlace, Place rightPlace, @Nullable Side staying) {
    plan = null;
    left = step.left;
    right = step.right;
    leftAt = leftPlace;
    rightAt = rightPlace;
    stays = staying;
    spread = null;
  }
}
