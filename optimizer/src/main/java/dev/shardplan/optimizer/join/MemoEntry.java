package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.optimizer.physical.Candidate;
import org.jspecify.annotations.Nullable;

/**
 * One plan of a sub-join, as numbers and distributions. In the memo it is the cheapest known for
 * its distribution, and is overwritten by a cheaper one.
 */
final class MemoEntry {
  final MemoDistribution distribution;
  double cost;

  /** Whether larger sets have yet to be planned with this cost. */
  boolean isNew;

  /** A single member's plan, or a join's once it has been built as the fields below say. */
  @Nullable Candidate plan;

  @Nullable SubJoin left;
  @Nullable SubJoin right;

  /**
   * Where each input is when it is joined. A keyed distribution with no classes stands for all
   * keys.
   */
  @Nullable MemoDistribution leftAt;

  @Nullable MemoDistribution rightAt;

  /** The input, if any, that must be there by a plan of its own, and not by a send. */
  @Nullable Side stays;

  @Nullable SkewJoin skewJoin;

  /** Whether the input that stays is a table that is asked for keys. */
  boolean isLookup;

  MemoEntry(MemoDistribution distribution, double cost) {
    this.distribution = distribution;
    this.cost = cost;
  }

  boolean stays(Side side) {
    return stays == side
        || (isLookup
            && LookupJoins.staysBesideCopy(
                requireNonNull(side == Side.LEFT ? rightAt : leftAt),
                requireNonNull(side == Side.LEFT ? leftAt : rightAt)));
  }

  void joins(
      JoinStep step, MemoDistribution leftAt, MemoDistribution rightAt, @Nullable Side staying) {
    plan = null;
    left = step.left;
    right = step.right;
    this.leftAt = leftAt;
    this.rightAt = rightAt;
    stays = staying;
    skewJoin = null;
    isLookup = false;
  }
}
