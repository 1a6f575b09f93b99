package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.type.Values;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where each column stands in a row. */
final class Layout {
  private final ImmutableList<Column> columns;
  private final Map<Column, Integer> positions = new HashMap<>();

  Layout(List<Column> columns) {
    this.columns = ImmutableList.copyOf(columns);
    for (int i = 0; i < columns.size(); i++) {
      positions.putIfAbsent(columns.get(i), i);
    }
  }

  static Layout of(PhysicalNode node) {
    return new Layout(node.columns());
  }

  int width() {
    return columns.size();
  }

  int positionOf(Column column) {
    Integer position = positions.get(column);
    if (position == null) {
      throw new InvalidPlanException(
          "an operator needs the column " + column + ", but has only " + columns);
    }
    return position;
  }

  boolean covers(Expression expression) {
    return expression.readsOnly(positions.keySet());
  }

  Evaluator evaluator(Expression expression) {
    return Evaluator.of(expression, this::positionOf);
  }

  Predicate<@Nullable Object[]> condition(Expression condition) {
    return Evaluator.condition(condition, this::positionOf);
  }

  /** Makes a new row of the expressions' values. */
  UnaryOperator<@Nullable Object[]> computing(List<? extends Expression> expressions) {
    Evaluator[] evaluators = mapAll(expressions, this::evaluator).toArray(new Evaluator[0]);
    return row -> {
      @Nullable Object[] values = new Object[evaluators.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = evaluators[i].evaluate(row);
      }
      return values;
    };
  }

  /** Makes a new row of these columns. */
  UnaryOperator<@Nullable Object[]> copying(List<Column> wanted) {
    int[] from = wanted.stream().mapToInt(this::positionOf).toArray();
    return row -> {
      @Nullable Object[] values = new Object[from.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = row[from[i]];
      }
      return values;
    };
  }

  /** As {@link #copying}, but gives the row itself if that will do. */
  UnaryOperator<@Nullable Object[]> narrowingTo(List<Column> wanted) {
    return columns.equals(wanted) ? row -> row : copying(wanted);
  }

  Stream<Row> narrow(Stream<Row> rows, List<Column> wanted) {
    if (columns.equals(wanted)) {
      return rows;
    }
    UnaryOperator<@Nullable Object[]> copy = copying(wanted);
    return rows.map(row -> row.with(copy.apply(row.values())));
  }

  Comparator<@Nullable Object[]> order(List<SortKey> keys) {
    return order(keys, keys.stream().mapToInt(key -> positionOf(key.column())).toArray());
  }

  /** The order of rows that hold the keys at these positions. */
  static Comparator<@Nullable Object[]> order(List<SortKey> keys, int[] at) {
    return (one, other) -> {
      for (int i = 0; i < at.length; i++) {
        int order = compare(keys.get(i), one[at[i]], other[at[i]]);
        if (order != 0) {
          return order;
        }
      }
      return 0;
    };
  }

  static int compare(SortKey key, @Nullable Object one, @Nullable Object other) {
    if (one == null || other == null) {
      return one == other ? 0 : (one == null) == key.nullsFirst() ? -1 : 1;
    }
    return key.descending() ? Values.compare(other, one) : Values.compare(one, other);
  }
}
