package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.type.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Runs the tests of one filter on a sample, one group of them after another. */
final class SampleFilter {
  /** Independence counts as this many sampled rows, so that a few rows cannot sway an estimate. */
  private static final double PRIOR_ROWS = 2;

  /**
   * Keeps planning quick: a test that would need more evaluations is tried on this many rows, and
   * taken to be independent.
   */
  private static final int MOST_EVALUATED = 128;

  /** From this degree on, one column is taken to determine another. */
  private static final double DEPENDENT = 0.5;

  /**
   * A test that a column has one of some values.
   *
   * @param estimate the fraction of the rows that pass
   * @param seen that of the sample
   */
  private record Choice(
      SampleIndex.Ranked column, IntPredicate passes, double estimate, double seen) {}

  private final List<Choice> choices = new ArrayList<>();
  private final SampledRows input;
  private final double inputWeight;
  private int[] kept;

  /** The fraction that would be kept if the groups were independent. */
  private double independent = 1;

  SampleFilter(SampledRows input) {
    this.input = input;
    inputWeight = input.index.weightOf(input.rows);
    kept = input.rows;
  }

  /**
   * Applies tests that all read the same columns, and gives the fraction that passes them.
   *
   * @param estimate that fraction by the columns' statistics, which for plain tests is more exact
   */
  double apply(List<Expression> tests, double estimate) {
    Expression all = Junction.and(tests);
    List<Column> columns = all.columns().asList();
    if (all.isVolatile()
        || !ExpressionEstimates.canTry(all)
        || input.rows.length == 0
        || columns.isEmpty()
        || Iterables.any(columns, column -> input.column(column) == null)) {
      return estimate;
    }
    boolean isPlain = Iterables.all(tests, SampleFilter::isPlain);
    SampleIndex.Ranked first = requireNonNull(input.column(columns.get(0)));
    boolean isQuick = columns.size() == 1 && (isPlain || first.values.length <= MOST_EVALUATED);
    int[] tried = isQuick ? input.rows : thinned(input.rows);
    boolean[] passes;
    try {
      passes = isQuick ? byValue(tests, first) : byRow(all, columns, tried);
    } catch (EvaluationException e) {
      // Another test may guard this one, so the failure is not the query's.
      return estimate;
    }
    double weight = 0;
    for (int row : tried) {
      weight += passes[row] ? input.index.weights[row] : 0;
    }
    double fraction = weight / (tried == input.rows ? inputWeight : input.index.weightOf(tried));
    if (tried == input.rows) {
      keep(passes);
      independent *= fraction;
      if (input.index.isComplete) {
        return fraction;
      }
      if (isPlain && estimate > 0 && Iterables.any(tests, test -> ValueRange.of(test) == null)) {
        choices.add(new Choice(first, row -> passes[row], estimate, fraction));
      }
    }
    return isPlain ? estimate : weight > 0 ? fraction : Math.min(estimate, 0.5 / tried.length);
  }

  private static int[] thinned(int[] rows) {
    if (rows.length <= MOST_EVALUATED) {
      return rows;
    }
    int[] some = new int[MOST_EVALUATED];
    Arrays.setAll(some, i -> rows[i * rows.length / MOST_EVALUATED]);
    return some;
  }

  private void keep(boolean[] passes) {
    int[] left = new int[kept.length];
    int count = 0;
    for (int row : kept) {
      left[count] = row;
      count += passes[row] ? 1 : 0;
    }
    kept = Arrays.copyOf(left, count);
  }

  private static boolean isPlain(Expression test) {
    return (ValueRange.of(test) != null || !FilterEstimates.listedValues(test).isEmpty())
        && test.operands().get(0) instanceof Column;
  }

  private boolean[] byValue(List<Expression> tests, SampleIndex.Ranked column) {
    boolean[] allowed = new boolean[column.values.length + 1];
    Arrays.fill(allowed, true);
    for (Expression test : tests) {
      strikeOut(test, column, allowed);
    }
    boolean[] passes = new boolean[column.ranks.length];
    for (int row = 0; row < passes.length; row++) {
      passes[row] = allowed[column.ranks[row]];
    }
    return passes;
  }

  private static void strikeOut(Expression test, SampleIndex.Ranked column, boolean[] allowed) {
    if (!isPlain(test)) {
      Evaluator holds = Evaluator.frugal(test, unused -> 0);
      @Nullable Object[] row = new Object[1];
      for (int rank = 0; rank < allowed.length; rank++) {
        row[0] = column.valueOfRank(rank);
        allowed[rank] = allowed[rank] && Boolean.TRUE.equals(holds.evaluate(row));
      }
      return;
    }
    ValueRange range = ValueRange.of(test);
    if (range != null) {
      Arrays.fill(allowed, 0, range.countBefore(column.values), false);
      Arrays.fill(allowed, range.countUpTo(column.values), allowed.length, false);
      return;
    }
    boolean[] before = allowed.clone();
    Arrays.fill(allowed, false);
    for (Object value : FilterEstimates.listedValues(test)) {
      int rank = Arrays.binarySearch(column.values, value, Values.ORDER);
      if (rank >= 0) {
        allowed[rank] = before[rank];
      }
    }
  }

  private boolean[] byRow(Expression test, List<Column> columns, int[] rows) {
    Evaluator holds = Evaluator.frugal(test, columns::indexOf);
    List<SampleIndex.Ranked> ranked =
        mapAll(columns, column -> requireNonNull(input.column(column)));
    boolean[] passes = new boolean[input.index.weights.length];
    @Nullable Object[] values = new Object[columns.size()];
    for (int row : rows) {
      for (int i = 0; i < values.length; i++) {
        values[i] = ranked.get(i).valueOfRank(ranked.get(i).ranks[row]);
      }
      passes[row] = Boolean.TRUE.equals(holds.evaluate(values));
    }
    return passes;
  }

  /**
   * How many times more rows pass all groups than would if they were independent.
   *
   * <p>Few sampled rows have a given postcode, or none. But all of the sample shows that postcodes
   * determine towns, so a test of the town takes little more away.
   */
  double correlation() {
    double lift = 1;
    double expected = independent;
    choices.sort(Comparator.comparingDouble(Choice::estimate));
    for (int i = 1; i < choices.size(); i++) {
      Choice wider = choices.get(i);
      double given = 0;
      for (Choice narrower : choices.subList(0, i)) {
        given = Math.max(given, chanceGiven(narrower, wider));
      }
      if (given > wider.estimate) {
        lift *= given / wider.estimate;
        expected *= wider.seen > 0 ? given / wider.seen : 1;
      }
    }
    if (expected == 0 || inputWeight == 0) {
      return lift;
    }
    double prior = input.index.isComplete ? 0 : PRIOR_ROWS / input.rows.length;
    return lift * (input.index.weightOf(kept) / inputWeight + prior) / (expected + prior);
  }

  /** The chance that a row which passes one test passes another that depends on it; else 0. */
  private double chanceGiven(Choice known, Choice other) {
    double degree = known.column.determines(other.column);
    if (degree < DEPENDENT) {
      return 0;
    }
    int passing = 0;
    int both = 0;
    for (int row : input.rows) {
      passing += known.passes.test(row) ? 1 : 0;
      both += known.passes.test(row) && other.passes.test(row) ? 1 : 0;
    }
    // The postcode may be that of another town.
    return passing > 0 && both == 0
        ? 0
        : (both + degree + (1 - degree) * other.estimate) / (passing + 1);
  }

  SampledRows rows() {
    return input.withRows(kept);
  }
}
