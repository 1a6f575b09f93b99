package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the shards in which a condition can be TRUE. What it does not understand keeps all shards.
 */
public final class ShardPruning {
  private static final int MOST_KEY_COMBINATIONS = 100_000;

  private final ClusterTable table;
  private final Placement placement;

  /** The key's columns; null for one that the scan does not read, or reads as opaque. */
  private final List<@Nullable Column> key = new ArrayList<>();

  private ShardPruning(ClusterTable table, Map<Column, Integer> positions) {
    this.table = table;
    this.placement = table.placement();
    ImmutableList<Column> columns = ImmutableList.copyOf(positions.keySet());
    ImmutableList<Integer> read = ImmutableList.copyOf(positions.values());
    for (Integer position : placement.columns()) {
      Column column = read.contains(position) ? columns.get(read.indexOf(position)) : null;
      key.add(column != null && column.type().isOrdered() ? column : null);
    }
  }

  /** The shards to read under a condition in negation normal form, or null for all. */
  public static @Nullable BitSet shards(
      ClusterTable table, Map<Column, Integer> positions, Expression condition) {
    Placement placement = table.placement();
    if (!placement.locatesRows() || condition == Literal.TRUE) {
      return null;
    }
    BitSet shards = new ShardPruning(table, positions).possible(condition);
    return shards == null || shards.cardinality() == placement.shards().size() ? null : shards;
  }

  private @Nullable BitSet possible(Expression condition) {
    List<Expression> conjuncts = Junction.conjuncts(condition);
    BitSet shards = ofFixedKeys(conjuncts);
    for (Expression conjunct : conjuncts) {
      BitSet more =
          conjunct instanceof Junction any
              ? ofAny(any.operands())
              : conjunct instanceof Comparison bound ? ofBound(bound) : null;
      if (shards == null) {
        shards = more;
      } else if (more != null) {
        shards.and(more);
      }
    }
    return shards;
  }

  private @Nullable BitSet ofAny(List<Expression> disjuncts) {
    BitSet shards = new BitSet();
    for (Expression disjunct : disjuncts) {
      BitSet more = possible(disjunct);
      if (more == null) {
        return null;
      }
      shards.or(more);
    }
    return shards;
  }

  /** The shards of each combination of the values to which the conjuncts hold the key's columns. */
  private @Nullable BitSet ofFixedKeys(List<Expression> conjuncts) {
    List<List<Literal>> values = new ArrayList<>();
    long combinations = 1;
    for (Column column : key) {
      List<Literal> allowed = column == null ? null : allowedValues(column, conjuncts);
      if (allowed == null) {
        return null;
      }
      combinations *= allowed.size();
      if (combinations > MOST_KEY_COMBINATIONS) {
        return null;
      }
      int part = values.size();
      values.add(mapAll(allowed, value -> asStored(part, value)));
    }
    BitSet shards = new BitSet();
    for (List<Literal> combination : Lists.cartesianProduct(values)) {
      shards.set(placement.shardOf(combination.stream().map(Literal::value).toList()));
    }
    return shards;
  }

  /** A plan that is older than the state may read an instant as its timestamp in UTC. */
  private Literal asStored(int part, Literal constant) {
    Type declared = table.columns().get(placement.columns().get(part)).type();
    Object value = constant.value();
    return value != null
            && declared.kind() == Type.Kind.TIMESTAMPTZ
            && constant.type().equals(Type.TIMESTAMP)
        ? new Literal(Casts.cast(value, Type.TIMESTAMP, Type.TIMESTAMPTZ), declared)
        : constant;
  }

  private static @Nullable List<Literal> allowedValues(Column column, List<Expression> conjuncts) {
    for (Expression conjunct : conjuncts) {
      if (conjunct instanceof Comparison equality
          && equality.isEquality()
          && equality.left() == column
          && equality.right() instanceof Literal value) {
        return List.of(value);
      }
      if (conjunct instanceof InList list && list.operand() == column) {
        return list.items();
      }
      if (conjunct instanceof IsNull isNull && isNull.operand() == column) {
        return List.of(Literal.of(null));
      }
    }
    return null;
  }

  /** The range shards that a comparison of the key's first column with a constant leaves. */
  private @Nullable BitSet ofBound(Comparison bound) {
    if (placement.kind() != Placement.Kind.RANGE
        || bound.left() != key.get(0)
        || !(bound.right() instanceof Literal literal)
        || literal.value() == null) {
      return null;
    }
    Object value = requireNonNull(asStored(0, literal).value());
    int startingBelow =
        (int)
            placement.bounds().stream()
                .filter(start -> Values.compare(start.get(0), value) < 0)
                .count();
    int startingAtOrBelow =
        (int)
            placement.bounds().stream()
                .filter(start -> Values.compare(start.get(0), value) <= 0)
                .count();
    // With more columns in the key, the shard before a bound can still hold the bound's first
    // value.
    int firstHolding = key.size() == 1 ? startingAtOrBelow : startingBelow;
    BitSet shards = new BitSet();
    switch (bound.comparator()) {
      case LT -> shards.set(0, startingBelow + 1);
      case LTE -> shards.set(0, startingAtOrBelow + 1);
      case GT -> shards.set(startingAtOrBelow, placement.shards().size());
      case GTE -> shards.set(firstHolding, placement.shards().size());
      case EQ, NOT_DISTINCT -> shards.set(firstHolding, startingAtOrBelow + 1);
      case NEQ, DISTINCT -> shards.set(0, placement.shards().size());
    }
    return shards;
  }
}
