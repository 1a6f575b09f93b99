package dev.shardplan.cost.rows;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.cost.rows.guesses.Guess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The rows and columns that a filter leaves. Each column's tests are estimated together, from its
 * statistics; a sample, if there is one, tells how the tests of different columns go together.
 */
final class FilterEstimates {

  private FilterEstimates() {}

  static RelationEstimate of(
      RelationEstimate input, Expression condition, Guess guess, Consumer<String> assumptions) {
    Map<ImmutableSet<Column>, List<Expression>> groups = new LinkedHashMap<>();
    for (Expression conjunct : Junction.conjuncts(condition)) {
      groups.computeIfAbsent(conjunct.columns(), unused -> new ArrayList<>()).add(conjunct);
    }
    Selectivity selectivity = new Selectivity(input, assumptions);
    SampleFilter sample = input.sample() == null ? null : new SampleFilter(input.sample());
    Map<Column, ColumnEstimate> narrowed = new HashMap<>();
    Map<Column, Double> keptOf = new LinkedHashMap<>();
    double fraction = 1;
    double focus = 1;

    double allPresent = 1;
    double leastPresent = 1;
    for (Map.Entry<ImmutableSet<Column>, List<Expression>> group : groups.entrySet()) {
      List<Expression> tests = group.getValue();
      double kept = selectivity.ofAll(tests);
      kept = sample == null ? kept : sample.apply(tests, kept);
      fraction *= kept;
      if (group.getKey().size() == 1) {
        Column column = group.getKey().asList().get(0);
        ColumnEstimate before = input.column(column);
        keptOf.put(column, kept);
        focus = Math.min(focus, kept);
        if (NullAnalysis.rejectsNulls(Junction.and(tests), group.getKey())) {
          narrowed.put(column, narrow(before, column, tests, kept));

          allPresent *= before.present();
          leastPresent = Math.min(leastPresent, before.present());
        } else if (tests.get(0) instanceof IsNull) {
          narrowed.put(column, before.narrowedTo(1, ValueDistribution.UNKNOWN).withNullFraction(1));
        }
      }
    }
    fraction *=
        sample == null ? guess.ofRejectedNulls(allPresent, leastPresent) : sample.correlation();
    double rows = RelationEstimate.bounded(input.rows() * Math.min(fraction, focus));
    ColumnEstimate.Focus others = new ColumnEstimate.Focus(focus);
    Map<Column, ColumnEstimate> columns = new HashMap<>(input.columns());
    for (Map.Entry<Column, ColumnEstimate> entry : columns.entrySet()) {
      Double kept = keptOf.get(entry.getKey());
      double rowsKept = kept == null ? input.rows() : RelationEstimate.bounded(input.rows() * kept);
      ColumnEstimate after =
          narrowed
              .getOrDefault(entry.getKey(), entry.getValue())
              .sampled(rowsKept, rows / rowsKept);
      entry.setValue(kept == null ? after.focused(others) : after);
    }
    return new RelationEstimate(
        rows, columns, input.isGuess(), sample == null ? null : sample.rows());
  }

  /** A column after tests of it alone, which no NULL passes. */
  private static ColumnEstimate narrow(
      ColumnEstimate before, Column column, List<Expression> tests, double kept) {
    ValueDistribution distribution = before.distribution();
    ValueRange range = ValueRange.ALL;
    boolean isOnlyRange = true;
    for (Expression test : tests) {
      List<Object> listed = test.operands().contains(column) ? listedValues(test) : List.of();
      if (!listed.isEmpty()) {
        boolean isShort =
            listed.size() <= Selectivity.MOST_ITEMS_LOOKED_UP && column.type().isOrdered();
        return before.narrowedTo(
            listed.size(),
            isShort ? distribution.among(listed, before.domain()) : distribution.evened());
      }
      ValueRange bound = test.operands().contains(column) ? ValueRange.of(test) : null;
      range = bound == null ? range : range.and(bound);
      isOnlyRange &= bound != null || (test instanceof Not not && not.operand() instanceof IsNull);
    }
    if (isOnlyRange && range.equals(ValueRange.ALL)) {
      return before.withNullFraction(0);
    }
    if (isOnlyRange
        && !distribution.bounds().isEmpty()
        && NewRows.in(range, before, column.type())
            <= Math.max(0, distribution.fractionIn(range, before.domain()))) {
      return before.narrowedTo(
          distribution.valuesIn(range, before.domain()),
          distribution.within(range, before.domain()));
    }
    return before.narrowedTo(
        before.domain() * Math.min(1, kept / before.present()), ValueDistribution.UNKNOWN);
  }

  /** The constants that the test's first operand must be one of, if it names any. */
  static List<Object> listedValues(Expression test) {
    if (test instanceof InList list) {
      return list.values();
    }
    return test instanceof Comparison equality
            && equality.isEquality()
            && equality.right() instanceof Literal literal
            && literal.value() != null
        ? List.of(literal.value())
        : List.of();
  }
}
