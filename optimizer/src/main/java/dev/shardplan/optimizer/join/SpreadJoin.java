package dev.shardplan.optimizer.join;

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
    SubJoin.Choice spreader,
    SubJoin.Choice replicator,
    double replicatedRows,
    double cost) {
  /** The join that the step points at, on its one key, or null if the side has no heavy values. */
  static @Nullable SpreadJoin of(
      SearchSpace space, Side side, SubJoin heavy, Place heavyAt, SubJoin other, Place otherAt) {
    Skew skew = heavyAt.skewIn(heavy.members);
    SubJoin.Choice spreader = skew == null ? null : heavy.bestSender(heavyAt.root, space.model);
    if (skew == null || spreader == null) {
      return null;
    }
    Operator.JoinKey key = space.step.key(0);
    ImmutableList<Literal> values = skew.toReplicate(key.nullsMatch());
    double extraRows =
        other.rows
            * Skew.fractionWith(values, side == Side.LEFT ? key.right() : key.left(), space.block)
            * otherAt.layout.spread().machines().size();
    SpreadJoin best = null;
    for (SubJoin.Choice replicator = other.choices;
        replicator != null;
        replicator = replicator.next) {
      // Of rows that are already hashed as the join needs them, only the copies move.
      double rows = replicator.place == otherAt ? extraRows : other.rows + extraRows;
      double cost =
          heavy.sentCost(heavyAt.root, space.model)
              + replicator.cost
              + space.model.send(replicator.place.routeTo(otherAt), rows, other.width, Meter.NONE);
      if (!replicator.place.layout.isReplicated() && (best == null || cost < best.cost)) {
        best =
            new SpreadJoin(
                side,
                new Operator.HeavyKeys(skew.values(), false),
                new Operator.HeavyKeys(values, true),
                spreader,
                replicator,
                rows,
                cost);
      }
    }
    return best;
  }
}
