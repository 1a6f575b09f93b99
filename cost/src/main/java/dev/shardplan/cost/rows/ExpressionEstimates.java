package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.ColumnStatistics.CommonValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What an expression is expected to give. No function is known by name: an expression of one column
 * is tried on values from that column's distribution.
 */
final class ExpressionEstimates {
  private static final int PROBES = 32;

  /** Steps of this length fill a range evenly, and fall in step with no period such as a week. */
  private static final double GOLDEN_STEP = 0.6180339887498949;

  /** A value that this share of the rows has is tried whatever else is. */
  private static final double HEAVY = 0.01;

  private ExpressionEstimates() {}

  static ColumnEstimate of(Expression expression, RelationEstimate input) {
    ColumnEstimate combined = combined(expression, input);
    if (expression.operands().isEmpty() || expression.type().equals(Type.BOOLEAN)) {
      return combined;
    }
    if (ChoiceEstimates.canEstimate(expression, input)) {
      return ChoiceEstimates.of(expression, input, combined);
    }
    ColumnEstimate untried =
        expression instanceof Call
            ? combined.guessed("a function's result has no distinct count")
            : combined;
    if (expression.columns().size() != 1
        || expression.isVolatile()
        || !expression.type().isOrdered()
        || !canTry(expression)) {
      return untried;
    }
    ColumnEstimate column = input.column(expression.columns().asList().get(0));
    List<CommonValue> results = probe(expression, column);
    return withPiles(
        expression, column, results.isEmpty() ? untried : fromResults(results, column, combined));
  }

  private static boolean listsMostValues(ColumnEstimate column) {
    return column.distribution().common().size() > column.domain() / 2;
  }

  /** Adds what becomes of NULL and of the heavy values, which the other probes leave out. */
  private static ColumnEstimate withPiles(
      Expression expression, ColumnEstimate column, ColumnEstimate others) {
    List<CommonValue> heavy = listsMostValues(column) ? List.of() : column.commonValues(HEAVY);
    boolean fillsNulls =
        column.nullFraction() > 0 && !NullAnalysis.isNull(expression, expression.columns());
    if (heavy.isEmpty() && !fillsNulls) {
      return others;
    }
    Function<@Nullable Object, @Nullable Object> function = asFunction(expression);
    Mixture mixture = new Mixture();
    double left = 1 - column.nullFraction();
    try {
      mixture.addValue(fillsNulls ? function.apply(null) : null, column.nullFraction());
      for (CommonValue value : heavy) {
        mixture.addValue(function.apply(value.value()), value.fraction());
        left -= value.fraction();
      }
    } catch (EvaluationException e) {
      return others;
    }
    mixture.addValues(others.distribution(), Math.max(0, left));
    return mixture.into(others, others.domain());
  }

  /** An expression of one column, as a function of that column's value. */
  private static Function<@Nullable Object, @Nullable Object> asFunction(Expression expression) {
    Evaluator evaluator = Evaluator.frugal(expression, unused -> 0);
    Type type = expression.columns().asList().get(0).type().unlimited();
    // A filter's constant, or an equal column's value, may be a number of another type.
    return value ->
        evaluator.evaluate(new @Nullable Object[] {value == null ? null : Casts.cast(value, type)});
  }

  /**
   * A user's function may be slow, act on the world, or be meant for some values only. A parameter
   * has no value yet.
   */
  static boolean canTry(Expression expression) {
    return !expression.hasParameters() && Functions.standard().cover(expression);
  }

  /** No more values than its operands can combine into. */
  private static ColumnEstimate combined(Expression expression, RelationEstimate input) {
    if (expression instanceof Column column) {
      return input.column(column);
    }
    double width = ColumnEstimate.usualWidth(expression.type());
    if (expression instanceof Literal literal) {
      return ColumnEstimate.of(
          1,
          literal.isNull() ? 1 : 0,
          literal.value() == null ? width : (double) literal.type().bytes(literal.value()),
          new ColumnEstimate.Origin(1));
    }
    double values = expression.isVolatile() ? input.rows() : 1;
    double present = 1;
    ColumnEstimate.Origin origin = null;
    for (Expression operand : expression.operands()) {
      ColumnEstimate part = combined(operand, input);
      values =
          expression instanceof Case || expression instanceof Coalesce
              ? values + part.distinct()
              : values * part.distinct();
      present *= 1 - part.nullFraction();
      if (!(operand instanceof Literal)) {
        origin = origin == null || part.origin().rows() > origin.rows() ? part.origin() : origin;
        width =
            expression.type().isText()
                    && operand.type().isText()
                    && expression.operands().size() == 1
                ? part.width()
                : width;
      }
    }
    values = Math.min(values, expression.type().equals(Type.BOOLEAN) ? 2 : input.rows());
    return ColumnEstimate.of(
        Math.max(1, values),
        NullAnalysis.isStrict(expression) ? 1 - present : 0,
        width,
        origin == null ? new ColumnEstimate.Origin(input.rows()) : origin);
  }

  /** One result for each of some different values of the column; none if too few are known. */
  private static List<CommonValue> probe(Expression expression, ColumnEstimate column) {
    ValueDistribution distribution = column.distribution();
    List<Object> bounds = distribution.bounds();
    Map<Object, Double> inputs = new LinkedHashMap<>();
    if (listsMostValues(column)) {
      for (int i = 0; i < distribution.common().size(); i++) {
        inputs.put(distribution.common().get(i), distribution.fractionOfCommon(i));
      }
    } else if (!bounds.isEmpty() && (NumberLine.isMeasurable(bounds.get(0)) || bounds.size() > 2)) {
      inputs.put(bounds.get(0), 0.5 / PROBES);
      inputs.put(bounds.get(bounds.size() - 1), 0.5 / PROBES);
      for (int i = 1; i < PROBES; i++) {
        inputs.merge(distribution.restAt(i * GOLDEN_STEP % 1), 1.0 / PROBES, Double::sum);
      }
    } else {
      return List.of();
    }
    Function<@Nullable Object, @Nullable Object> function = asFunction(expression);
    List<CommonValue> results = new ArrayList<>();
    try {
      for (Map.Entry<Object, Double> input : inputs.entrySet()) {
        Object result = function.apply(input.getKey());
        if (result != null) {
          results.add(new CommonValue(result, input.getValue()));
        }
      }
    } catch (EvaluationException e) {
      // No row may ever bring this value here, so the failure is not the query's.
      return List.of();
    }
    return results;
  }

  private static ColumnEstimate fromResults(
      List<CommonValue> results, ColumnEstimate column, ColumnEstimate combined) {
    List<Object> sorted =
        ImmutableList.sortedCopyOf(Values.ORDER, Lists.transform(results, CommonValue::value));
    Multiset<Object> seen = HashMultiset.create(Lists.transform(sorted, Values::key));
    double values = column.domain();
    if (seen.elementSet().size() < sorted.size()) {
      // Chao's estimate: results seen once, against those seen twice, tell how many went unseen.
      double once = keepIf(seen.entrySet(), entry -> entry.getCount() == 1).size();
      double twice = keepIf(seen.entrySet(), entry -> entry.getCount() == 2).size();
      values = Math.min(values, seen.elementSet().size() + once * (once - 1) / (2 * (twice + 1)));
    }
    if (NumberLine.isDiscrete(sorted.get(0))) {
      values =
          Math.min(
              values,
              NumberLine.position(sorted.get(sorted.size() - 1))
                  - NumberLine.position(sorted.get(0))
                  + 1);
    }
    ValueDistribution spread =
        values <= seen.elementSet().size() && sorted.size() >= Math.min(column.domain(), 2 * values)
            ? ValueDistribution.of(null, results, totalOf(results), List.of())
            : ValueDistribution.of(null, List.of(), 1, sorted);
    return combined.withValues(values, spread);
  }

  /** A little more than the results' fractions, since a value that no probe gave may yet occur. */
  private static double totalOf(List<CommonValue> results) {
    return results.stream().mapToDouble(CommonValue::fraction).sum()
        * (1 + 1.0 / (PROBES * PROBES));
  }
}
