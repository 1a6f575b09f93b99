package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.expression.LikePattern;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.Typing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The fraction of rows on which a predicate is TRUE, by the statistics of single columns. */
final class Selectivity {
  private static final double UNKNOWN_EQUALITY = 0.1;
  private static final double UNKNOWN_RANGE = 1.0 / 3;
  private static final double UNKNOWN_TEST = 0.5;
  private static final double USUAL_ARRAY_LENGTH = 10;

  /**
   * Statistics may be stale, so even a range that they call empty holds one value, or this much.
   */
  private static final double EMPTY_RANGE = 0.001;

  /** Each fixed character of a LIKE pattern keeps this fraction of the rows, down to a floor. */
  private static final double PER_LIKE_CHARACTER = 0.3;

  private static final double LEAST_LIKE = 0.001;

  /** A histogram with this many bounds can serve as a sample. */
  private static final int FEWEST_BOUNDS_TO_MATCH = 10;

  static final int MOST_ITEMS_LOOKED_UP = 100;

  private final RelationEstimate input;
  private final Consumer<String> assumptions;

  /** These two are there only for the conditions of a join. */
  private final @Nullable Bands bands;

  private final KeyOverlap.@Nullable Cache overlaps;

  Selectivity(RelationEstimate input, Consumer<String> assumptions) {
    this(input, assumptions, null, null);
  }

  Selectivity(
      RelationEstimate input,
      Consumer<String> assumptions,
      @Nullable Bands bands,
      KeyOverlap.@Nullable Cache overlaps) {
    this.input = input;
    this.assumptions = assumptions;
    this.bands = bands;
    this.overlaps = overlaps;
  }

  double of(Expression predicate) {
    return Math.max(0, Math.min(1, unbounded(predicate)));
  }

  /** Whether statistics tell the fraction, and no default stands in for them. */
  boolean knows(Expression predicate) {
    if (predicate instanceof Junction || predicate instanceof Not) {
      return Iterables.all(predicate.operands(), this::knows);
    }
    if (predicate instanceof Column column) {
      return input.column(column).distribution().knowsOrder();
    }
    if (predicate instanceof InList
        || (predicate instanceof Comparison comparison && comparison.right() instanceof Literal)) {
      Expression operand = predicate.operands().get(0);
      // To look into a CASE here would estimate it twice, and one within it four times.
      if (hasCase(operand)) {
        return false;
      }
      ColumnEstimate tested = value(operand);
      return tested.distribution().knowsOrder()
          || (ValueRange.of(predicate) == null && tested.guess() == null);
    }
    return predicate instanceof IsNull;
  }

  private static boolean hasCase(Expression expression) {
    return expression instanceof Case || Iterables.any(expression.operands(), Selectivity::hasCase);
  }

  private double unbounded(Expression predicate) {
    if (predicate instanceof Junction junction) {
      return junction.connective() == Junction.Connective.AND
          ? ofAll(junction.operands())
          : ofAny(junction);
    }
    if (predicate instanceof Not not) {
      return 1 - value(not.operand()).nullFraction() - of(not.operand());
    }
    if (predicate instanceof IsNull isNull) {
      return value(isNull.operand()).nullFraction();
    }
    if (predicate instanceof Literal literal) {
      return literal.equals(Literal.TRUE) ? 1 : 0;
    }
    if (predicate instanceof Comparison comparison) {
      return comparison(
          comparison.left() instanceof Literal
                  || (comparison.left().isConstant() && !comparison.right().isConstant())
              ? comparison.mirrored()
              : comparison);
    }
    if (predicate instanceof Call call
        && Typing.isEqualToAny(call)
        && call.operands().get(2).isConstant()) {
      ColumnEstimate column = value(call.operands().get(1));
      return column.present() * Math.min(UNKNOWN_TEST, USUAL_ARRAY_LENGTH * equalToUnknown(column));
    }
    if (predicate instanceof InList list) {
      return inList(list);
    }
    if (predicate instanceof Like like) {
      return like(like);
    }
    return predicate instanceof Column column && input.column(column).distribution().knowsOrder()
        ? comparison(Comparison.equal(column, Literal.TRUE))
        : UNKNOWN_TEST;
  }

  /** Bounds on one value are taken together, as a range or a band. All else is independent. */
  double ofAll(List<Expression> conjuncts) {
    if (bands == null) {
      return ofRangesAndOthers(conjuncts);
    }
    List<Expression> others = new ArrayList<>(conjuncts);
    return Math.min(1, bands.takeFrom(others) * ofRangesAndOthers(others));
  }

  private double ofRangesAndOthers(List<Expression> conjuncts) {
    if (conjuncts.size() == 1) {
      return of(conjuncts.get(0));
    }
    Map<Expression, ValueRange> ranges = new LinkedHashMap<>();
    double fraction = 1;
    for (Expression conjunct : conjuncts) {
      ValueRange range = ValueRange.of(conjunct);
      if (range == null) {
        fraction *= of(conjunct);
      } else {
        ranges.merge(conjunct.operands().get(0), range, ValueRange::and);
      }
    }
    for (Map.Entry<Expression, ValueRange> range : ranges.entrySet()) {
      fraction *= inRange(range.getKey(), range.getValue());
    }
    return fraction;
  }

  /** Alternatives for one column are written to exclude each other; others are independent. */
  private double ofAny(Junction or) {
    double any = 0;
    double sum = 0;
    for (Expression operand : or.operands()) {
      double fraction = bands == null ? of(operand) : ofAll(Junction.conjuncts(operand));
      any += fraction * (1 - any);
      sum += fraction;
    }
    return sum <= 1 && or.columns().size() == 1 ? sum : any;
  }

  private double inRange(Expression bounded, ValueRange range) {
    ColumnEstimate column = value(bounded);
    ValueDistribution values = column.distribution();
    boolean isClosed = range.low() != null && range.high() != null;
    double fitting =
        column.guess() == null
            ? Math.max(1, range.room(bounded.type())) / values.restValues(column.domain())
            : Double.POSITIVE_INFINITY;
    double unplaced = isClosed ? Math.min(fitting, UNKNOWN_RANGE * UNKNOWN_RANGE) : UNKNOWN_RANGE;
    if (values.knowsOrder()) {
      double recorded =
          values.fractionIn(range, column.domain())
              + (isClosed && values.bounds().isEmpty() ? values.rest() * unplaced : 0);
      return column.present()
          * Math.max(
              Math.max(recorded, NewRows.in(range, column, bounded.type())),
              Math.min(1 / column.domain(), EMPTY_RANGE));
    }
    if (values.storedName() != null && fitting > unplaced) {
      assumptions.accept(
          "column "
              + values.storedName()
              + " has no range or histogram: assumed that a bound keeps a third of the rows");
    }
    return column.present() * unplaced;
  }

  private double comparison(Comparison comparison) {
    ValueRange range = ValueRange.of(comparison);
    if (range != null) {
      return inRange(comparison.left(), range);
    }
    ColumnEstimate left = value(comparison.left());
    ColumnEstimate right = value(comparison.right());
    double bothPresent = (1 - left.nullFraction()) * (1 - right.nullFraction());
    if (comparison.comparator().needsOrder()) {
      return bothPresent * UNKNOWN_RANGE;
    }
    double equal =
        bothPresent
            * (comparison.right() instanceof Literal literal && literal.value() != null
                ? equalTo(left, literal.value())
                : comparison.right().hasParameters() && comparison.right().isConstant()
                    ? equalToUnknown(left)
                    : meeting(left, right));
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
    double fraction = column.distribution().fractionEqualTo(value, column.domain());
    if (column.guess() == null || column.distribution().indexOf(value) >= 0) {
      return fraction;
    }
    assumptions.accept(column.guess() + ": assumed that an equality keeps a tenth of the rows");
    return Math.max(fraction, UNKNOWN_EQUALITY);
  }

  private double meeting(ColumnEstimate left, ColumnEstimate right) {
    List<Double> domains = keyDomains(List.of(left, right), assumptions);
    if (overlaps == null || left.origin() == right.origin()) {
      return 1 / Collections.max(domains);
    }
    return overlaps
        .of(
            List.of(
                new KeyOverlap.Side(left.distribution(), domains.get(0), /* mayBeSkewed= */ false),
                new KeyOverlap.Side(
                    right.distribution(), domains.get(1), /* mayBeSkewed= */ false)))
        .chance(0b11);
  }

  /** A parameter is taken to be a value of average frequency. */
  private static double equalToUnknown(ColumnEstimate column) {
    return Math.max(
        1 / Math.max(1, column.domain()), column.guess() == null ? 0 : UNKNOWN_EQUALITY);
  }

  private double inList(InList list) {
    ColumnEstimate column = value(list.operand());
    int count = Math.min(list.items().size(), MOST_ITEMS_LOOKED_UP);
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += equalTo(column, requireNonNull(list.items().get(i).value()));
    }
    sum *= (double) list.items().size() / count;
    // Guesses should never add up to a certainty.
    return column.present() * Math.min(column.guess() == null ? 1 : UNKNOWN_TEST, sum);
  }

  private double like(Like like) {
    ColumnEstimate column = value(like.operand());
    if (like.canFail()
        || !(like.pattern() instanceof Literal literal && literal.value() instanceof String text)) {
      return UNKNOWN_EQUALITY;
    }
    LikePattern pattern = new LikePattern(text);
    ValueDistribution distribution = column.distribution();
    double matched = 0;
    for (int i = 0; i < distribution.common().size(); i++) {
      matched +=
          pattern.matches((String) distribution.common().get(i))
              ? distribution.fractionOfCommon(i)
              : 0;
    }
    return column.present()
        * (matched
            + distribution.rest()
                * Math.max(
                    likeAmongRest(pattern, column), 1 / distribution.restValues(column.domain())));
  }

  /**
   * The histogram's bounds are a sample of the values, and where none matches they place a prefix.
   */
  private static double likeAmongRest(LikePattern pattern, ColumnEstimate column) {
    double guess = Math.max(Math.pow(PER_LIKE_CHARACTER, pattern.fixedCharacters()), LEAST_LIKE);
    List<Object> bounds = column.distribution().bounds();
    if (bounds.size() < FEWEST_BOUNDS_TO_MATCH) {
      return guess;
    }
    double hits = keepIf(bounds, bound -> pattern.matches((String) bound)).size();
    if (hits > 0) {
      return hits / bounds.size();
    }
    double unseen = Math.min(guess, 0.5 / bounds.size());
    return pattern.prefix().isEmpty()
        ? unseen
        : Math.max(
            EMPTY_RANGE,
            Math.min(
                unseen,
                column
                    .distribution()
                    .fractionIn(ValueRange.startingWith(pattern.prefix()), column.domain())));
  }

  private ColumnEstimate value(Expression expression) {
    return ExpressionEstimates.of(expression, input);
  }
}
