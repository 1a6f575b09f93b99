package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Range;
import com.google.common.primitives.Doubles;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.function.RangeBuckets;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives a key to a join of values that lie within a constant distance of each other, however that
 * is spelt.
 *
 * <pre>
 * a SEMI b ON abs(a.x - b.y) &lt; 5
 *   a SEMI (k in the buckets from y - 5 to y + 5 (b)) ON range_bucket(a.x) = k AND abs(a.x - b.y) &lt; 5
 * </pre>
 *
 * <p>Either value can be the band's centre, so the input that a join preserves is never repeated.
 * The band's ends are counted in cells, a fraction of a bucket wide, where no arithmetic can
 * overflow.
 */
final class BucketBandJoin {
  private static final int CELLS_PER_BUCKET = 64;
  private static final long FARTHEST_CELL = 1L << 52;

  /**
   * The share of their size by which values may be rounded: far more than a double or a real needs.
   */
  private static final double ROUNDING = 1e-12;

  private static final double ROUNDING_OF_REALS = 1e-6;

  private BucketBandJoin() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!BucketRangeJoin.mayRepeatRight(node)) {
      return node;
    }
    List<Difference> limits = new ArrayList<>();
    Junction.conjuncts(node.expressions().get(0))
        .forEach(conjunct -> limits.addAll(Difference.impliedBy(conjunct)));
    ListMultimap<Expression, Difference> byGreater = Multimaps.index(limits, Difference::greater);
    for (Difference up : limits) {
      for (Difference down : keepIf(byGreater.get(up.lesser()), up::enclosesWith)) {
        int points = BucketRangeJoin.inputOf(node, up.greater());
        int centres = BucketRangeJoin.inputOf(node, up.lesser());

        LogicalNode bucketed =
            0 <= points && points < centres && !BucketRangeJoin.hasKey(node, points, centres)
                ? bucketed(node, points, centres, up, down, context)
                : null;
        if (bucketed != null) {
          return bucketed;
        }
      }
    }
    return node;
  }

  private static @Nullable LogicalNode bucketed(
      LogicalNode join,
      int points,
      int centres,
      Difference up,
      Difference down,
      RuleContext context) {
    Expression point = up.greater();
    Expression centre = up.lesser();
    RelationEstimate rows = context.estimateOf(join.inputs().get(points)).orElse(null);
    Range<Double> span = rows == null ? null : rows.span(point).orElse(null);
    if (rows == null || span == null) {
      return null;
    }
    // Beyond the span all values share a bucket, however they are rounded.
    double size =
        Math.max(-span.lowerEndpoint(), span.upperEndpoint())
            + Math.abs(up.most())
            + Math.abs(down.most());
    double rounding =
        size
            * (point.type().equals(Type.REAL) || centre.type().equals(Type.REAL)
                ? ROUNDING_OF_REALS
                : ROUNDING);
    // The line of timestamps has whole seconds.
    double slack = rounding + (point.type().isNumber() || point.type().equals(Type.DATE) ? 0 : 1);
    double length = span.upperEndpoint() - span.lowerEndpoint();
    RangeBuckets buckets =
        RangeBuckets.between(
            span,
            Doubles.max(
                2 * (up.most() + down.most()), length / rows.groups(point.columns()), 4 * slack));
    if (buckets.last() - buckets.first() < 2) {
      return null;
    }
    double cell = buckets.width() / CELLS_PER_BUCKET;
    Expression place =
        new Cast(new RangeBuckets(cell, -FARTHEST_CELL, FARTHEST_CELL).of(centre), Type.DOUBLE);
    TableCall touched =
        new RangeBuckets(CELLS_PER_BUCKET, buckets.first(), buckets.last())
            .across(
                plus(place, -Math.ceil((down.most() + slack) / cell) - 1),
                plus(place, Math.ceil((up.most() + slack) / cell) + 1));
    List<LogicalNode> inputs = new ArrayList<>(join.inputs());
    inputs.set(centres, new Generate(inputs.get(centres), touched));
    return BucketRangeJoin.withKey(
        join,
        inputs,
        Comparison.equal(buckets.of(point), touched.value()),
        List.of(up.conjunct(), down.conjunct()));
  }

  private static Expression plus(Expression place, double cells) {
    Functions.Resolved sum = Functions.standard().resolve("+", List.of(place, Literal.of(cells)));
    return new Call((ScalarFunction) sum.function(), sum.arguments());
  }
}
