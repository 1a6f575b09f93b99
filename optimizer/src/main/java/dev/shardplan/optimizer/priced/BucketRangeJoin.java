package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.primitives.Doubles;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.function.RangeBuckets;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.normalize.Predicates;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives a join of points with ranges, or of ranges that overlap, a key: the line is cut into
 * buckets, and a range is repeated for each bucket that it touches.
 *
 * <pre>
 * a JOIN b ON a.x BETWEEN b.lo AND b.hi
 *   a JOIN (k in range_buckets(lo, hi) (b)) ON range_bucket(a.x) = k AND a.x BETWEEN b.lo AND b.hi
 * </pre>
 *
 * <p>Two ranges can share several buckets, and meet only in the first. Statistics choose the
 * buckets' width and nothing else. There are no more buckets than rows, so even a range across all
 * of them costs no more than its row of a nested loop.
 */
final class BucketRangeJoin {
  /** A conjunct, as {@code lesser <= greater} or with {@code <}, between two inputs. */
  private record Bound(
      Expression conjunct,
      Expression lesser,
      int lesserInput,
      Expression greater,
      int greaterInput) {}

  private final LogicalNode join;
  private final List<Expression> conjuncts;
  private final Function<LogicalNode, Optional<RelationEstimate>> estimates;

  private BucketRangeJoin(
      LogicalNode join, Function<LogicalNode, Optional<RelationEstimate>> estimates) {
    this.join = join;
    this.conjuncts = Junction.conjuncts(join.expressions().get(0));
    this.estimates = estimates;
  }

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    return apply(node, context::estimateOf);
  }

  static LogicalNode apply(
      LogicalNode node, Function<LogicalNode, Optional<RelationEstimate>> estimates) {
    return mayRepeatRight(node) ? new BucketRangeJoin(node, estimates).rewritten() : node;
  }

  static boolean mayRepeatRight(LogicalNode node) {
    return node instanceof InnerJoin || (node instanceof Join join && join.kind() != JoinKind.FULL);
  }

  /** The inequality as {@code <} or {@code <=}. */
  static Comparison rising(Comparison test) {
    return test.comparator() == Comparison.Comparator.LT
            || test.comparator() == Comparison.Comparator.LTE
        ? test
        : test.mirrored();
  }

  private LogicalNode rewritten() {
    List<Bound> bounds = new ArrayList<>();
    for (Expression conjunct : conjuncts) {
      if (conjunct instanceof Comparison test
          && test.comparator().needsOrder()
          && test.isMovable()
          && !test.right().isConstant()
          && Iterables.all(test.operands(), side -> RangeBuckets.fit(side.type()))) {
        Comparison rising = rising(test);
        bounds.add(
            new Bound(
                conjunct,
                rising.left(),
                inputOf(join, rising.left()),
                rising.right(),
                inputOf(join, rising.right())));
      }
    }
    bounds.removeIf(
        bound ->
            bound.lesserInput < 0
                || bound.greaterInput < 0
                || bound.lesserInput == bound.greaterInput);
    // Points first, since they need not be repeated.
    for (boolean wantsPoints : List.of(true, false)) {
      for (Bound lower : bounds) {
        for (Bound upper : bounds) {
          boolean fits =
              lower.greaterInput == upper.lesserInput
                  && lower.lesserInput == upper.greaterInput
                  && lower.greater.equals(upper.lesser) == wantsPoints
                  && lower.lesser.type().isNumber() == upper.lesser.type().isNumber()
                  && (lower.lesser.type().isNumber()
                      || lower.lesser.type().kind() == upper.lesser.type().kind())
                  && (join instanceof InnerJoin || (wantsPoints && lower.lesserInput == 1));
          LogicalNode bucketed =
              fits && !hasKey(join, lower.lesserInput, lower.greaterInput)
                  ? bucketed(lower, upper)
                  : null;
          if (bucketed != null) {
            return bucketed;
          }
        }
      }
    }
    return join;
  }

  static int inputOf(LogicalNode join, Expression side) {
    return side.isConstant()
        ? -1
        : Iterables.indexOf(join.inputs(), input -> side.readsOnly(input.columns()));
  }

  static boolean hasKey(LogicalNode join, int one, int other) {
    return Iterables.any(
        Junction.conjuncts(join.expressions().get(0)),
        conjunct ->
            Predicates.isJoinKey(conjunct, join.inputs())
                && conjunct.readsAny(join.inputs().get(one).columns())
                && conjunct.readsAny(join.inputs().get(other).columns()));
  }

  /** The ranges run from the lower bound's lesser side to the upper bound's greater side. */
  private @Nullable LogicalNode bucketed(Bound lower, Bound upper) {
    RelationEstimate points = estimates.apply(join.inputs().get(lower.greaterInput)).orElse(null);
    RelationEstimate ranges = estimates.apply(join.inputs().get(lower.lesserInput)).orElse(null);
    Range<Double> span =
        points == null || ranges == null
            ? null
            : points.span(lower.greater).or(() -> ranges.span(lower.lesser)).orElse(null);
    if (span == null || points == null || ranges == null) {
      return null;
    }
    double length = span.upperEndpoint() - span.lowerEndpoint();
    double usual =
        Math.max(
            usualLength(ranges, lower.lesser, upper.greater),
            usualLength(points, upper.lesser, lower.greater));
    boolean ofPoints = lower.greater.equals(upper.lesser);
    double rows = Math.min(ranges.rows(), points.groups(lower.greater.columns()));
    // Ranges that are longer than they seem meet in many buckets, so those get wider ones.
    double most = ofPoints ? rows : Math.pow(rows, 2.0 / 3);
    double least =
        lower.greater.type().isInteger() || lower.greater.type().equals(Type.DATE) ? 1 : 0;
    RangeBuckets buckets = RangeBuckets.between(span, Doubles.max(2 * usual, length / most, least));
    if (buckets.last() - buckets.first() < 2) {
      return null;
    }
    List<LogicalNode> inputs = new ArrayList<>(join.inputs());
    TableCall ofRange = buckets.across(lower.lesser, upper.greater);
    inputs.set(lower.lesserInput, new Generate(inputs.get(lower.lesserInput), ofRange));
    List<Expression> exact = new ArrayList<>(List.of(lower.conjunct, upper.conjunct));
    Expression key = buckets.of(lower.greater);
    if (!ofPoints) {
      TableCall ofOther = buckets.across(upper.lesser, lower.greater);
      inputs.set(lower.greaterInput, new Generate(inputs.get(lower.greaterInput), ofOther));
      exact.add(
          Junction.or(
              mapAll(
                  List.of(ofRange, ofOther),
                  call -> Comparison.equal(call.position(), Literal.of(1)))));
      key = ofOther.value();
    }
    return withKey(join, inputs, Comparison.equal(key, ofRange.value()), exact);
  }

  /** The join of other inputs on their buckets, and on the exact tests that those stand in for. */
  static LogicalNode withKey(
      LogicalNode join, List<LogicalNode> inputs, Expression key, List<Expression> exact) {
    List<Expression> written = Junction.conjuncts(join.expressions().get(0));
    List<Expression> others = keepIf(written, conjunct -> !exact.contains(conjunct));
    // Most pairs of a bucket pass, which an estimate of the bounds on all pairs would not say.
    // A test that can fail keeps those ahead of it that guard it.
    boolean areMovable = Iterables.all(others, Expression::isMovable);
    Expression tests =
        new Coalesce(
            Type.BOOLEAN,
            List.of(
                Junction.and(
                    ImmutableSet.copyOf(
                        concat(areMovable ? keepIf(written, exact::contains) : written, exact))),
                Literal.FALSE));
    Expression condition =
        Junction.and(concat(areMovable ? others : List.of(), List.of(key, tests)));
    return join instanceof Join outer
        ? outer.with(inputs.get(0), inputs.get(1), condition)
        : new InnerJoin(inputs, condition);
  }

  private static double usualLength(RelationEstimate rows, Expression start, Expression end) {
    return rows.span(start)
        .flatMap(
            starts ->
                rows.span(end)
                    .map(
                        ends ->
                            Math.abs(
                                    ends.lowerEndpoint()
                                        - starts.lowerEndpoint()
                                        + (ends.upperEndpoint() - starts.upperEndpoint()))
                                / 2))
        .orElse(0.0);
  }
}
