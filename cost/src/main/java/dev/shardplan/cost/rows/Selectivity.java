package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.expression.LikePattern;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ColumnStatistics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/** The fraction of rows on which a predicate is TRUE, and what expressions are expected to give. */
final class Selectivity {
  private static final double UNKNOWN_EQUALITY = 0.1;
  private static final double UNKNOWN_RANGE = 1.0 / 3;
  private static final double UNKNOWN_TEST = 0.5;

  /** Each fixed character of a LIKE pattern keeps this fraction of the rows, down to a floor. */
  private static final double PER_LIKE_CHARACTER = 0.6;

  private static final double LEAST_LIKE = 0.01;
  private static final int MOST_ITEMS_LOOKED_UP = 100;

  private final RelationEstimate input;
  private final Consumer<String> assumptions;

  Selectivity(RelationEstimate input, Consumer<String> assumptions) {
    this.input = input;
    this.assumptions = assumptions;
  }

  /** The input under a filter. */
  RelationEstimate filter(Expression condition) {
    Map<Column, List<Expression>> byColumn = new LinkedHashMap<>();
    double fraction = 1;
    for (Expression conjunct : Junction.conjuncts(condition)) {
      if (conjunct.columns().size() == 1) {
        byColumn
            .computeIfAbsent(conjunct.columns().asList().get(0), unused -> new ArrayList<>())
            .add(conjunct);
      } else {
        fraction *= of(conjunct);
      }
    }
    Map<Column, Double> own = new HashMap<>();
    for (Map.Entry<Column, List<Expression>> tests : byColumn.entrySet()) {
      double kept = ofAll(tests.getValue());
      own.put(tests.getKey(), kept);
      fraction *= kept;
    }
    double rows = RelationEstimate.bounded(input.rows() * fraction);
    Map<Column, ColumnEstimate> columns = new HashMap<>(input.columns());
    columns.replaceAll(
        (column, before) -> {
          List<Expression> tests = byColumn.get(column);
          if (tests == null) {
            return before.sampled(input.rows(), rows / input.rows());
          }
          double kept = requireNonNull(own.get(column));
          double rowsKept = RelationEstimate.bounded(input.rows() * kept);
          return narrow(before, column, tests, kept).sampled(rowsKept, rows / rowsKept);
        });
    return new RelationEstimate(rows, columns, input.isGuess());
  }

  private static ColumnEstimate narrow(
      ColumnEstimate before, Column column, List<Expression> tests, double kept) {
    Expression all = Junction.and(tests);
    if (!NullAnalysis.rejectsNulls(all, ImmutableSet.of(column))) {
      return all instanceof IsNull ? before.narrowedTo(1).withNullFraction(1) : before;
    }
    if (all instanceof Not not && not.operand() instanceof IsNull) {
      return before.withNullFraction(0);
    }
    for (Expression test : tests) {
      if (test instanceof InList list && list.operand() == column) {
        return before.narrowedTo(list.items().size());
      }
      if (test instanceof Comparison equality
          && equality.isEquality()
          && equality.left() == column
          && equality.right() instanceof Literal) {
        return before.narrowedTo(1);
      }
    }
    double present = Math.max(kept, 1 - before.nullFraction());
    return before.narrowedTo(present > 0 ? before.domain() * kept / present : 1);
  }

  double of(Expression predicate) {
    return Math.max(0, Math.min(1, unbounded(predicate)));
  }

  private double unbounded(Expression predicate) {
    if (predicate instanceof Junction junction) {
      if (junction.connective() == Junction.Connective.AND) {
        return ofAll(junction.operands());
      }
      double none = 1;
      for (Expression operand : junction.operands()) {
        none *= 1 - of(operand);
      }
      return 1 - none;
    }
    if (predicate instanceof Not not) {
      return notNullFraction(not.operand()) - of(not.operand());
    }
    if (predicate instanceof IsNull isNull) {
      return value(isNull.operand()).nullFraction();
    }
    if (predicate instanceof Literal literal) {
      return literal.equals(Literal.TRUE) ? 1 : 0;
    }
    if (predicate instanceof Comparison comparison) {
      return comparison(comparison.left() instanceof Literal ? comparison.mirrored() : comparison);
    }
    if (predicate instanceof InList list) {
      return inList(list);
    }
    if (predicate instanceof Like like) {
      return like(like);
    }
    return predicate instanceof Column column && input.column(column).statistics() != null
        ? comparison(Comparison.equal(column, Literal.TRUE))
        : UNKNOWN_TEST;
  }

  /** Bounds on one value are taken together, as a range. All else is taken to be independent. */
  private double ofAll(List<Expression> conjuncts) {
    Map<Expression, double[]> ranges = new LinkedHashMap<>();
    double fraction = 1;
    for (Expression conjunct : conjuncts) {
      if (conjunct instanceof Comparison bound
          && bound.comparator().needsOrder()
          && cut(bound).isPresent()) {
        double[] range = ranges.computeIfAbsent(bound.left(), unused -> new double[] {0, 1});
        double cut = cut(bound).getAsDouble();
        if (isUpper(bound)) {
          range[1] = Math.min(range[1], cut);
        } else {
          range[0] = Math.max(range[0], cut);
        }
      } else {
        fraction *= of(conjunct);
      }
    }
    for (Map.Entry<Expression, double[]> range : ranges.entrySet()) {
      fraction *= between(value(range.getKey()), range.getValue()[0], range.getValue()[1]);
    }
    return fraction;
  }

  /** Statistics may be stale, so even a range that they call empty holds one value. */
  private static double between(ColumnEstimate column, double low, double high) {
    double oneValue = Math.min(1 / Math.max(1, column.domain()), UNKNOWN_EQUALITY / 100);
    return (1 - column.nullFraction()) * Math.max(high - low, oneValue);
  }

  private static boolean isUpper(Comparison bound) {
    return bound.comparator() == Comparator.LT || bound.comparator() == Comparator.LTE;
  }

  /** The fraction of the values below the point at which a comparison with a constant cuts them. */
  private OptionalDouble cut(Comparison bound) {
    if (!(bound.right() instanceof Literal literal) || literal.value() == null) {
      return OptionalDouble.empty();
    }
    return ValueDistribution.fractionBelow(
        value(bound.left()),
        literal.value(),
        bound.comparator() == Comparator.LTE || bound.comparator() == Comparator.GT);
  }

  private double comparison(Comparison comparison) {
    ColumnEstimate left = value(comparison.left());
    ColumnEstimate right = value(comparison.right());
    double bothPresent = (1 - left.nullFraction()) * (1 - right.nullFraction());
    if (comparison.comparator().needsOrder()) {
      OptionalDouble cut = cut(comparison);
      if (cut.isPresent()) {
        return isUpper(comparison)
            ? between(left, 0, cut.getAsDouble())
            : between(left, cut.getAsDouble(), 1);
      }
      if (comparison.left() instanceof Column column
          && left.statistics() != null
          && comparison.right() instanceof Literal) {
        assumptions.accept(
            "column "
                + column.qualifier()
                + "."
                + column.name()
                + " has no range or histogram: assumed that a bound keeps a third of the rows");
      }
      return bothPresent * UNKNOWN_RANGE;
    }
    double equal =
        bothPresent
            * (comparison.right() instanceof Literal literal && literal.value() != null
                ? equalTo(left, literal.value())
                : 1
                    / keyDomains(List.of(left, right), assumptions).stream()
                        .max(Double::compare)
                        .orElseThrow());
    if (comparison.comparator().isNullSafe()) {
      equal += left.nullFraction() * right.nullFraction();
    }
    return comparison.isEquality()
        ? equal
        : (comparison.comparator().isNullSafe() ? 1 : bothPresent) - equal;
  }

  /**
   * The domains of columns that are equated. One without statistics is taken to refer to the
   * others, so that a join is not expected to shrink its larger input.
   */
  static List<Double> keyDomains(List<ColumnEstimate> columns, Consumer<String> assumptions) {
    double largestKnown = 0;
    double smallest = Double.POSITIVE_INFINITY;
    for (ColumnEstimate column : columns) {
      smallest = Math.min(smallest, column.domain());
      if (column.guess() == null) {
        largestKnown = Math.max(largestKnown, column.domain());
      } else {
        assumptions.accept(column.guess() + ": assumed that each value has a match in a join");
      }
    }
    double cap = largestKnown > 0 ? largestKnown : smallest;
    return mapAll(columns, column -> Math.max(1, Math.min(column.domain(), cap)));
  }

  private double equalTo(ColumnEstimate column, Object value) {
    double fraction = ValueDistribution.fractionEqualTo(column, value);
    if (column.guess() == null) {
      return fraction;
    }
    assumptions.accept(column.guess() + ": assumed that an equality keeps a tenth of the rows");
    return Math.max(fraction, UNKNOWN_EQUALITY);
  }

  private double inList(InList list) {
    ColumnEstimate column = value(list.operand());
    int count = Math.min(list.items().size(), MOST_ITEMS_LOOKED_UP);
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += equalTo(column, requireNonNull(list.items().get(i).value()));
    }
    return (1 - column.nullFraction()) * Math.min(1, sum * list.items().size() / count);
  }

  private double like(Like like) {
    ColumnEstimate column = value(like.operand());
    if (like.canFail()
        || !(like.pattern() instanceof Literal literal && literal.value() instanceof String text)) {
      return UNKNOWN_EQUALITY;
    }
    LikePattern pattern = new LikePattern(text);
    double rest = 1 - column.nullFraction();
    double matched = 0;
    if (column.statistics() != null) {
      for (ColumnStatistics.CommonValue common : column.statistics().mostCommon()) {
        rest -= common.fraction();
        matched += pattern.matches((String) common.value()) ? common.fraction() : 0;
      }
    }
    double guess =
        Math.max(
            Math.pow(PER_LIKE_CHARACTER, pattern.fixedCharacters()),
            Math.max(LEAST_LIKE, 1 / Math.max(1, column.domain())));
    return matched + Math.max(0, rest) * guess;
  }

  private double notNullFraction(Expression expression) {
    return 1 - value(expression).nullFraction();
  }

  /** What an expression is expected to give: no more values than its operands can combine into. */
  ColumnEstimate value(Expression expression) {
    if (expression instanceof Column column) {
      return input.column(column);
    }
    double width = ColumnEstimate.usualWidth(expression.type());
    if (expression instanceof Literal literal) {
      return ColumnEstimate.of(
          1,
          literal.isNull() ? 1 : 0,
          literal.value() instanceof String text ? text.length() : width,
          new ColumnEstimate.Origin(1));
    }
    double values = expression.isVolatile() ? input.rows() : 1;
    double present = 1;
    ColumnEstimate.Origin origin = null;
    for (Expression operand : expression.operands()) {
      ColumnEstimate part = value(operand);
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
}
