package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  /** Of range shards, by the first column of their key. Made when it is first needed. */
  private @Nullable ExtentPruning ranges;

  private ShardPruning(ClusterTable table, Map<Column, Integer> positions) {
    this.table = table;
    this.placement = table.placement();
    for (Integer position : placement.columns()) {
      key.add(orderedColumnAt(position, positions));
    }
  }

  private static @Nullable Column orderedColumnAt(
      Integer position, Map<Column, Integer> positions) {
    for (Map.Entry<Column, Integer> read : positions.entrySet()) {
      if (read.getValue().equals(position)) {
        return read.getKey().type().isOrdered() ? read.getKey() : null;
      }
    }
    return null;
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

  /** Whether a comparison can rule out shards once its right side is a constant. */
  public static boolean prunesBy(
      ClusterTable table, Map<Column, Integer> positions, Comparison test) {
    Placement placement = table.placement();
    if (!placement.locatesRows()) {
      return false;
    }
    Expression tested =
        placement.kind() == Placement.Kind.RANGE
            ? MonotonicExpression.of(test.left()).map(MonotonicExpression::column).orElse(null)
            : test.isEquality() && placement.columns().size() == 1
                ? withoutCasts(test.left())
                : null;
    return tested instanceof Column column
        && column.type().isOrdered()
        && placement.columns().get(0).equals(positions.get(column));
  }

  private @Nullable BitSet possible(Expression condition) {
    List<Expression> conjuncts = Junction.conjuncts(condition);
    BitSet shards = ofFixedKeys(conjuncts);
    for (Expression conjunct : conjuncts) {
      BitSet more = conjunct instanceof Junction any ? ofAny(any.operands()) : ofRanges(conjunct);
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
    for (int combination = 0; combination < combinations; combination++) {
      List<@Nullable Object> fixed = new ArrayList<>(values.size());
      int rest = combination;
      for (List<Literal> allowed : values) {
        fixed.add(allowed.get(rest % allowed.size()).value());
        rest /= allowed.size();
      }
      // Where a function has no answer, as for NULL, the application may have had its own.
      if (placement.kind() == Placement.Kind.HASH && !placement.holds(fixed)) {
        return null;
      }
      shards.set(placement.shardOf(fixed));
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

  /** Those that all conjuncts allow, so that one more conjunct never adds a shard. */
  private static @Nullable List<Literal> allowedValues(Column column, List<Expression> conjuncts) {
    List<Literal> allowed = null;
    for (Expression conjunct : conjuncts) {
      List<Literal> listed = listedBy(conjunct, column);
      if (listed != null && allowed != null) {
        // By their hashes, since numbers of different types can be equal.
        Set<Integer> hashes = ImmutableSet.copyOf(mapAll(listed, ShardPruning::hash));
        allowed = keepIf(allowed, value -> hashes.contains(hash(value)));
      } else if (listed != null) {
        allowed = listed;
      }
    }
    return allowed;
  }

  private static int hash(Literal value) {
    return RowHash.hash(Collections.singletonList(value.value()));
  }

  private static @Nullable List<Literal> listedBy(Expression conjunct, Column column) {
    if (conjunct instanceof Comparison equality
        && equality.isEquality()
        && withoutCasts(equality.left()) == column
        && equality.right() instanceof Literal value) {
      return List.of(value);
    }
    if (conjunct instanceof InList list && withoutCasts(list.operand()) == column) {
      return list.items();
    }
    return conjunct instanceof IsNull isNull && isNull.operand() == column
        ? List.of(Literal.of(null))
        : null;
  }

  /** Equal values hash alike, whatever their type. */
  private static Expression withoutCasts(Expression operand) {
    return operand instanceof Cast cast && cast.keepsValue()
        ? withoutCasts(cast.operand())
        : operand;
  }

  /** The range shards that a test of the key's first column leaves. */
  private @Nullable BitSet ofRanges(Expression test) {
    return placement.kind() == Placement.Kind.RANGE
            && key.get(0) != null
            && test.columns().contains(key.get(0))
        ? ranges().possible(test)
        : null;
  }

  private ExtentPruning ranges() {
    if (ranges == null) {
      ranges = rangesOfShards();
    }
    return ranges;
  }

  private ExtentPruning rangesOfShards() {
    Column column = requireNonNull(key.get(0));
    Type declared = table.columns().get(placement.columns().get(0)).type();
    List<Object> bounds = mapAll(placement.bounds(), bound -> asRead(bound.get(0), column));
    List<Extent> extents = new ArrayList<>();
    for (int shard = 0; shard <= bounds.size(); shard++) {
      Object low = shard == 0 ? null : bounds.get(shard - 1);
      Object high = shard == bounds.size() ? null : bounds.get(shard);
      // With more columns in the key, the shard before a bound can still hold the bound's first
      // value.
      extents.add(
          key.size() == 1
              ? Extent.Range.below(low, high, declared, shard == 0)
              : new Extent.Range(low, high, false, shard == 0));
    }
    return new ExtentPruning(extents.size(), Map.of(column, extents));
  }

  /** The reverse of {@link #asStored}. */
  private static Object asRead(Object stored, Column column) {
    return stored instanceof Instant && column.type().equals(Type.TIMESTAMP)
        ? Casts.cast(stored, Type.TIMESTAMPTZ, Type.TIMESTAMP)
        : stored;
  }
}
