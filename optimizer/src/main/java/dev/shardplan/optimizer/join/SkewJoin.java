package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.Meter;
import dev.shardplan.optimizer.physical.Skews.Skew;
import org.jspecify.annotations.Nullable;

/**
 * A shuffled join that keeps heavy keys off any one machine: one input spreads its rows with those
 * keys, and the other sends its few partners to every machine. The result is on no key.
 *
 * @param side the input that spreads
 * @param cost that of both inputs and their sends
 */
record SkewJoin(
    Side side,
    Operator.HeavyKeys spread,
    Operator.HeavyKeys replicated,
    MemoEntry spreader,
    MemoEntry replicator,
    double cost) {
  /**
   * The join that the step points at, on its one key; null unless the side has heavy values and the
   * inputs cost less than the limit.
   */
  static @Nullable SkewJoin cheapest(
      SearchSpace space,
      Side side,
      SubJoin heavy,
      MemoDistribution heavyAt,
      SubJoin other,
      MemoDistribution otherAt,
      double limit) {
    Skew skew = heavyAt.skewIn(heavy.members);
    double spreading = heavy.costAt(heavyAt.root, space.model);
    if (skew == null
        || spreading + Math.min(other.toBeat(otherAt), other.costAt(otherAt.root, space.model))
            >= limit) {
      return null;
    }
    Operator.JoinKey key = space.step.key(0);
    ImmutableList<Literal> values = skew.toReplicate(key.nullsMatch());
    double extraRows =
        other.rows
            * space.skews.fractionWith(values, side == Side.LEFT ? key.right() : key.left())
            * otherAt.partitioning.spread().machines().size();
    SkewJoin best = null;
    for (MemoEntry replicator : other.entries()) {
      // Of rows that are already hashed as the join needs them, only the copies move.
      double rows = replicator.distribution == otherAt ? extraRows : other.rows + extraRows;
      double cost =
          spreading
              + replicator.cost
              + space.model.send(
                  replicator.distribution.routeTo(otherAt), rows, other.width, Meter.NONE);
      if (!replicator.distribution.isReplicated && cost < (best == null ? limit : best.cost)) {
        best =
            new SkewJoin(
                side,
                new Operator.HeavyKeys(skew.values(), false),
                new Operator.HeavyKeys(values, true),
                requireNonNull(heavy.bestSender(heavyAt.root, space.model)),
                replicator,
                cost);
      }
    }
    return best;
  }

  MemoEntry sender(Side input) {
    return input == side ? spreader : replicator;
  }
}
