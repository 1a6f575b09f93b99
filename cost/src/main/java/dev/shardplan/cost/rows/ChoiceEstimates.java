package dev.shardplan.cost.rows;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a CASE or a COALESCE is expected to give: each branch's values, for the rows that take it.
 * So all rows that take a constant make one common value. From the first condition that statistics
 * do not know, nothing is said of the rows, lest a guess pass for a heavy value.
 */
final class ChoiceEstimates {
  private final Expression choice;
  private final RelationEstimate input;
  private final Mixture mixture = new Mixture();
  private final Set<Expression> results = new HashSet<>();

  /** The conditions of the branches so far, none of which held for a row that is left. */
  private final List<Expression> failed = new ArrayList<>();

  private double left = 1;
  private double distinct;
  private double domain;
  private @Nullable String guess;

  private ChoiceEstimates(Expression choice, RelationEstimate input) {
    this.choice = choice;
    this.input = input;
  }

  /** Whether statistics say how many rows take its first branch. */
  static boolean canEstimate(Expression expression, RelationEstimate input) {
    return expression.type().isOrdered()
        && (expression instanceof Coalesce
            || (expression instanceof Case cases
                && new Selectivity(input, unused -> {}).knows(cases.condition(0))));
  }

  /** Refines what is known of any expression with such operands. */
  static ColumnEstimate of(Expression choice, RelationEstimate input, ColumnEstimate combined) {
    ChoiceEstimates branches = new ChoiceEstimates(choice, input);
    if (choice instanceof Case cases) {
      branches.addAll(cases);
    } else {
      choice.operands().forEach(branches::addUnlessNull);
      branches.mixture.addValue(null, branches.left);
    }
    ColumnEstimate result =
        branches.mixture.into(
            combined.withDistinct(Math.max(1, Math.min(branches.distinct, input.rows()))),
            branches.domain);
    return branches.guess == null ? result : result.guessed(branches.guess);
  }

  private void addUnlessNull(Expression result) {
    ColumnEstimate values = ExpressionEstimates.of(result, input);
    add(result, values, left * (1 - values.nullFraction()), Literal.TRUE);
    left *= values.nullFraction();
  }

  private void addAll(Case cases) {
    Selectivity selectivity = new Selectivity(input, unused -> {});
    for (int i = 0; i < cases.branchCount(); i++) {
      Expression condition = cases.condition(i);
      if (i > 0 && left > 0 && !selectivity.knows(condition)) {
        mixture.addValues(ValueDistribution.UNKNOWN, left);
        left = 0;
      }
      double holds = left > 0 ? selectivity.of(condition) : 0;
      // Tests for one value after another exclude each other.
      boolean isExclusive =
          condition.columns().equals(cases.condition(0).columns())
              && (condition instanceof IsNull
                  || !FilterEstimates.listedValues(condition).isEmpty());
      addBranch(cases.result(i), isExclusive ? Math.min(left, holds) : left * holds, condition);
      failed.add(condition);
    }
    addBranch(cases.otherwise(), left, Literal.TRUE);
  }

  private void addBranch(Expression result, double taken, Expression condition) {
    ColumnEstimate values = ExpressionEstimates.of(result, input);
    double nulls =
        result instanceof Column column && !canBe(column, null, condition)
            ? 0
            : values.nullFraction();
    mixture.addValue(null, taken * nulls);
    add(result, values, taken * (1 - nulls), condition);
    left -= taken;
  }

  private void add(
      Expression result, ColumnEstimate values, double fraction, Expression condition) {
    if (results.add(result) && values.nullFraction() < 1) {
      distinct += values.distinct();
      domain += values.domain();
      guess = guess == null ? values.guess() : guess;
    }
    Type own = result.type();
    Type type = choice.type();
    if (own.kind() != type.kind()
        && !(own.isNumber() && type.isNumber())
        && !(own.isText() && type.isText())) {
      mixture.addValues(ValueDistribution.UNKNOWN, fraction);
    } else if (result instanceof Literal literal) {
      mixture.addValue(literal.value(), fraction);
    } else {
      mixture.addValues(
          values.distribution(),
          fraction,
          value -> !(result instanceof Column column) || canBe(column, value, condition));
    }
  }

  /** Whether a row with this value can take the branch, by the tests of that column alone. */
  private boolean canBe(Column column, @Nullable Object value, Expression condition) {
    return !outcome(condition, column, value).equals(Optional.of(false))
        && !Iterables.any(failed, test -> outcome(test, column, value).orElse(false));
  }

  /** That of a comparison with constants, or of a test for NULL. Others are not tried. */
  private static Optional<Boolean> outcome(Expression test, Column column, @Nullable Object value) {
    if (test instanceof Not not && not.operand() instanceof IsNull) {
      return outcome(not.operand(), column, value).map(isNull -> !isNull);
    }
    if (test.operands().isEmpty() || !test.operands().get(0).equals(column)) {
      return Optional.empty();
    }
    if (test instanceof IsNull) {
      return Optional.of(value == null);
    }
    if (test instanceof InList list) {
      return Optional.of(
          value != null && Iterables.any(list.values(), item -> Values.compare(item, value) == 0));
    }
    return test instanceof Comparison comparison
            && !comparison.comparator().isNullSafe()
            && comparison.right() instanceof Literal literal
            && literal.value() != null
        ? Optional.of(value != null && comparison.comparator().holds(value, literal.value()))
        : Optional.empty();
  }
}
