package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.Meter;
import org.jspecify.annotations.Nullable;

/**
 * A shuffled join that keeps heavy keys off any one machine: one input spreads its rows with those
 * keys, and the other sends its few partners to every machine. The result is on no key.
 *
 * @param side the input that spreads
 * @param replicatedRows how many rows' worth of traffic the other input's send makes
 * @param cost that of both inputs and their sends
 */
record SpreadJoin(
    Side side,
    Operator.HeavyKeys spread,
    Operator.HeavyKeys replicated,
    Choice spreader,
    Choice replicator,
    double replicatedRows,
    double cost) {
  /**
   * The join that the step points at, on its one key; null unless the side has heavy values and the
   * inputs cost less than the limit.
   */
  static @Nullable SpreadJoin cheapest(
      SearchSpace space,
      Side side,
      SubJoin heavy,
      Place heavyAt,
      SubJoin other,
      Place otherAt,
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
            * Skew.fractionWith(values, side == Side.LEFT ? key.right() : key.left(), space.block)
            * otherAt.layout.spread().machines().size();
    SpreadJoin best = null;
    for (Choice replicator : other.choices()) {
      // Of rows that are already hashed as the join needs them, only the copies move.
      double rows = replicator.place == otherAt ? extraRows : other.rows + extraRows;
      double cost =
          spreading
              + replicator.cost
              + space.model.send(replicator.place.routeTo(otherAt), rows, other.width, Meter.NONE);
      if (!replicator.place.isReplicated && cost < (best == null ? limit : best.cost)) {
        best =
            new SpreadJoin(
                side,
                new Operator.HeavyKeys(skew.values(), false),
                new Operator.HeavyKeys(values, true),
                requireNonNull(heavy.bestSender(heavyAt.root, space.model)),
                replicator,
                rows,
                cost);
      }
    }
    return best;
  }

  Choice sender(Side input) {
    return input == side ? spreader : replicator;
  }
}
