package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.CostModel;
import org.jspecify.annotations.Nullable;

/**
 * One join of a plan, with nothing left open: where each input's own plan leaves it, and where it
 * is joined. An input whose two distributions differ is sent.
 */
record JoinImplementation(
    SubJoin left,
    MemoEntry leftFrom,
    MemoDistribution leftAt,
    SubJoin right,
    MemoEntry rightFrom,
    MemoDistribution rightAt,
    @Nullable SkewJoin skewJoin,
    @Nullable Side lookedUp) {
  /** The cheapest implementation for an entry. It leaves the step pointing at the join. */
  static JoinImplementation of(MemoEntry entry, double rows, SearchSpace space) {
    SubJoin left = requireNonNull(entry.left);
    SubJoin right = requireNonNull(entry.right);
    space.step.pointAt(left, right, rows);
    MemoDistribution leftAt = named(requireNonNull(entry.leftAt), Side.LEFT, space.step);
    MemoDistribution rightAt = named(requireNonNull(entry.rightAt), Side.RIGHT, space.step);
    SkewJoin skewJoin = entry.skewJoin;
    if (skewJoin != null) {
      return new JoinImplementation(
          left,
          skewJoin.sender(Side.LEFT),
          leftAt,
          right,
          skewJoin.sender(Side.RIGHT),
          rightAt,
          skewJoin,
          null);
    }
    return new JoinImplementation(
        left,
        entry.stays(Side.LEFT) ? requireNonNull(left.at(leftAt)) : left.source(leftAt, space.model),
        leftAt,
        right,
        entry.stays(Side.RIGHT)
            ? requireNonNull(right.at(rightAt))
            : right.source(rightAt, space.model),
        rightAt,
        null,
        entry.isLookup ? entry.stays : null);
  }

  private static MemoDistribution named(MemoDistribution distribution, Side side, JoinStep step) {
    return distribution == distribution.root && distribution.partitioning.isKeyed()
        ? step.onAllKeys(distribution, side)
        : distribution;
  }

  JoinImplementation from(MemoEntry otherLeft, MemoEntry otherRight) {
    return new JoinImplementation(
        left, otherLeft, leftAt, right, otherRight, rightAt, skewJoin, lookedUp);
  }

  /** The cost of both inputs where they are joined. */
  double inputsCost(CostModel model) {
    return skewJoin != null
        ? skewJoin.cost()
        : (lookedUp == Side.LEFT ? 0 : cost(left, leftFrom, leftAt, model))
            + (lookedUp == Side.RIGHT ? 0 : cost(right, rightFrom, rightAt, model));
  }

  private static double cost(SubJoin input, MemoEntry from, MemoDistribution at, CostModel model) {
    return from.distribution == at ? from.cost : input.costWhenSent(from, at, model);
  }
}
