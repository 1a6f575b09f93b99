package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Values;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Finds the parts of a table in which a condition can be TRUE, from the extents of their columns.
 * What it does not understand keeps all parts.
 *
 * @param extents for some columns, the extent in each part
 */
record ExtentPruning(int parts, Map<Column, List<Extent>> extents) {
  /** A test is evaluated on at most so many combinations of a part's listed values. */
  private static final int MOST_COMBINATIONS = 1000;

  /** The condition is in negation normal form. */
  BitSet possible(Expression condition) {
    BitSet possible = new BitSet();
    possible.set(0, parts);
    if (!condition.readsAny(extents.keySet())) {
      return possible;
    }
    if (condition instanceof Junction junction) {
      boolean isAnd = junction.connective() == Junction.Connective.AND;
      possible.set(0, parts, isAnd);
      Consumer<BitSet> combine = isAnd ? possible::and : possible::or;
      junction.operands().forEach(operand -> combine.accept(possible(operand)));
    } else if (condition.readsOnly(extents.keySet())
        && !condition.isVolatile()
        && !condition.hasParameters()) {
      clearImpossible(condition, possible);
    }
    return possible;
  }

  private void clearImpossible(Expression test, BitSet possible) {
    List<Column> columns = test.columns().asList();
    List<List<Extent>> own = mapAll(columns, column -> requireNonNull(extents.get(column)));
    Predicate<Extent.Range> onRange = onRange(test);
    // A user's function may be slow, or be meant for some values only.
    Evaluator evaluator =
        Functions.standard().cover(test) ? Evaluator.frugal(test, columns::indexOf) : row -> true;
    for (int part = 0; part < parts; part++) {
      possible.set(
          part,
          own.get(0).get(part) instanceof Extent.Range range
              ? onRange.test(range)
              : passesAny(evaluator, own, part));
    }
  }

  private static boolean passesAny(Evaluator test, List<List<Extent>> columns, int part) {
    List<List<Optional<Object>>> values = new ArrayList<>();
    long combinations = 1;
    for (List<Extent> column : columns) {
      if (!(column.get(part) instanceof Extent.Listed listed)) {
        return true;
      }
      combinations *= listed.values().size();
      if (combinations > MOST_COMBINATIONS) {
        return true;
      }
      values.add(listed.values().stream().map(Optional::ofNullable).toList());
    }
    try {
      return Iterables.any(
          Lists.cartesianProduct(values),
          row ->
              Objects.equals(
                  test.evaluate(row.stream().map(value -> value.orElse(null)).toArray()), true));
    } catch (EvaluationException e) {
      return true;
    }
  }

  private static Predicate<Extent.Range> onRange(Expression test) {
    if (test instanceof IsNull isNull && isNull.operand() instanceof Column) {
      return Extent.Range::hasNull;
    }
    if (test instanceof InList list && list.operand().type().isOrdered()) {
      NavigableSet<Object> items = new TreeSet<>(Values.ORDER);
      items.addAll(list.values());
      return through(
          list.operand(),
          range -> {
            Object first = range.low() == null ? items.first() : items.ceiling(range.low());
            return first != null && range.mayPass(Comparison.Comparator.GTE, first);
          });
    }
    if (test instanceof Comparison comparison
        && comparison.right() instanceof Literal literal
        && literal.value() != null) {
      Object constant = literal.value();
      return through(comparison.left(), range -> range.mayPass(comparison.comparator(), constant));
    }
    return range -> true;
  }

  private static Predicate<Extent.Range> through(Expression operand, Predicate<Extent.Range> test) {
    MonotonicExpression monotonic = MonotonicExpression.of(operand).orElse(null);
    return range -> monotonic == null || test.test(monotonic.over(range));
  }
}
