package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One side's values of a join's keys. */
final class JoinKeys {
  private final List<Operator.JoinKey> keys;
  private final UnaryOperator<@Nullable Object[]> values;

  /** The key, if there is only one and its NULL matches nothing. It needs no array. */
  private final @Nullable Evaluator only;

  JoinKeys(List<Operator.JoinKey> keys, PhysicalNode join, Side side) {
    this.keys = keys;
    this.values =
        Layout.of(inputOf(join, side))
            .computing(mapAll(keys, key -> side == Side.LEFT ? key.left() : key.right()));
    this.only =
        keys.size() == 1 && !keys.get(0).nullsMatch()
            ? Layout.of(inputOf(join, side))
                .evaluator(side == Side.LEFT ? keys.get(0).left() : keys.get(0).right())
            : null;
  }

  static PhysicalNode inputOf(PhysicalNode join, Side side) {
    return join.inputs().get(side == Side.LEFT ? 0 : 1);
  }

  @Nullable Object[] of(@Nullable Object[] row) {
    return values.apply(row);
  }

  /** The row's {@link HashKey}, or null if it can match nothing. */
  @Nullable Object hashKey(@Nullable Object[] row) {
    if (only != null) {
      Object value = only.evaluate(row);
      return value == null ? null : HashKey.ofOne(value);
    }
    @Nullable Object[] key = of(row);
    return canMatch(key) ? HashKey.of(key) : null;
  }

  /** False if there is a NULL where NULLs do not match. */
  boolean canMatch(@Nullable Object[] key) {
    for (int i = 0; i < key.length; i++) {
      if (key[i] == null && !keys.get(i).nullsMatch()) {
        return false;
      }
    }
    return true;
  }
}
