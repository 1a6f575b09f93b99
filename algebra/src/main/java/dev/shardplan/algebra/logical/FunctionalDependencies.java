package dev.shardplan.algebra.logical;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.NullAnalysis;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which columns determine which. A row of an operator is made of one row of each of some
 * <em>sources</em>. A source's key fixes its row, and so all its columns; an equality then fixes
 * the column on its other side, which may be the key of the next source.
 *
 * <p>A column that an equality fixes may still have any of several equal values, such as {@code 1}
 * and {@code 1.0}. Only those of a fixed row are <em>exact</em>, and may be told apart.
 */
record FunctionalDependencies(ImmutableList<Source> sources) {
  /** Says whether rows that pass some conjuncts, and agree on some columns, are one row. */
  interface KeyTest {
    boolean test(Set<Column> columns, List<Expression> conjuncts);
  }

  record Source(KeyTest hasKeyIn, Set<Column> columns) {}

  private static final Source UNKNOWN =
      new Source((columns, conjuncts) -> false, ImmutableSet.of());

  static FunctionalDependencies of(LogicalNode node) {
    List<Source> sources = new ArrayList<>();
    KeyTest ownKey = ownKey(node);
    if (ownKey != null) {
      sources.add(new Source(ownKey, node.columns()));
    } else {
      node.shownInputs()
          .forEach(input -> sources.addAll(input.properties().dependencies().sources));
      if (!showsEachRowOnce(node) && !sources.contains(UNKNOWN)) {
        sources.add(UNKNOWN);
      }
    }
    return new FunctionalDependencies(ImmutableList.copyOf(sources));
  }

  /** That of an operator which is a source itself, or else null. */
  private static @Nullable KeyTest ownKey(LogicalNode node) {
    if (node instanceof Scan scan) {
      return keysOf(scan);
    }
    if (node.properties().rowBounds().most() <= 1) {
      return (columns, conjuncts) -> true;
    }
    if (node instanceof Aggregate aggregate) {
      return includes(aggregate.keys());
    }
    if (node instanceof CteReference reference) {
      return (columns, conjuncts) -> node.input().properties().isKey(reference.sourcesOf(columns));
    }
    boolean isDistinct =
        node instanceof Division || (node instanceof SetOperation operation && !operation.all());
    return isDistinct ? includes(node.columns()) : null;
  }

  /** A unique key may be NULL in many rows, so it counts only where those are left out. */
  private static @Nullable KeyTest keysOf(Scan scan) {
    List<List<Column>> keys = new ArrayList<>();
    scan.table().keys().forEach(key -> scan.columnsAt(key).ifPresent(keys::add));
    return keys.isEmpty()
        ? null
        : (columns, conjuncts) ->
            Iterables.any(
                keys,
                key ->
                    columns.containsAll(key)
                        && Iterables.all(key, column -> hasValue(column, scan, conjuncts)));
  }

  private static boolean hasValue(Column column, Scan scan, List<Expression> conjuncts) {
    int position = requireNonNull(scan.positions().get(column));
    return scan.table().primaryKey().contains(position)
        || !scan.table().columns().get(position).nullable()
        || Iterables.any(
            conjuncts, conjunct -> NullAnalysis.rejectsNulls(conjunct, ImmutableSet.of(column)));
  }

  private static KeyTest includes(Collection<Column> key) {
    return (columns, conjuncts) -> columns.containsAll(key);
  }

  private static boolean showsEachRowOnce(LogicalNode node) {
    if (node instanceof Join join) {
      return join.kind() != JoinKind.FULL
          && (!join.kind().repeatsLeft() || join.matchesAtMostOnce());
    }
    return node instanceof Filter
        || node instanceof InnerJoin
        || node instanceof Project
        || node instanceof Window
        || node instanceof Sort
        || node instanceof GroupLimit
        || node instanceof GenericLimit
        || node instanceof Barrier;
  }

  boolean isKey(Set<Column> columns, Set<Column> exact, List<Expression> conjuncts) {
    return openSources(new HashSet<>(columns), new HashSet<>(exact), conjuncts).isEmpty();
  }

  Set<Column> closure(Set<Column> columns, List<Expression> conjuncts) {
    Set<Column> fixed = new HashSet<>(columns);
    openSources(fixed, new HashSet<>(), conjuncts);
    return fixed;
  }

  /** Adds to the sets all that follows from them, and gives the sources whose row stays open. */
  @CanIgnoreReturnValue
  private List<Source> openSources(
      Set<Column> fixed, Set<Column> exact, List<Expression> conjuncts) {
    List<Source> open = new ArrayList<>(sources);
    for (int known = -1; known < fixed.size() + exact.size(); ) {
      known = fixed.size() + exact.size();
      for (Expression conjunct : conjuncts) {
        if (conjunct instanceof Comparison equality
            && equality.isEquality()
            && !equality.isVolatile()) {
          for (int side = 0; side < 2; side++) {
            Expression value = equality.operands().get(1 - side);
            if (equality.operands().get(side) instanceof Column column
                && !fixed.contains(column)
                && value.readsOnly(fixed)
                && exact.containsAll(EqualValues.toldApartBy(value))) {
              fixed.add(column);
            }
          }
        }
      }
      for (int i = open.size() - 1; i >= 0; i--) {
        if (open.get(i).hasKeyIn.test(fixed, conjuncts)) {
          fixed.addAll(open.get(i).columns);
          exact.addAll(open.remove(i).columns);
        }
      }
    }
    return open;
  }
}
