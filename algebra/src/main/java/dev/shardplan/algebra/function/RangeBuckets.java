package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.function.Definitions.total;
import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.Range;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.TableFunction;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Type;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Cuts the line of numbers or times into buckets, so that a hash join or a hash send can bring near
 * values together. A greater value never has a smaller bucket.
 *
 * @param first the bucket that also takes all smaller values
 * @param last the one that also takes all greater ones, and NaN
 */
public record RangeBuckets(double width, long first, long last) {
  private static final ScalarFunction BUCKET =
      total(
          "range_bucket",
          Signature.of(Type.BIGINT, ANY, DOUBLE, INTEGER, INTEGER),
          in -> bucket(in, 0, 1));

  /** Buckets are chosen to be about as wide as the ranges, so a range lies in one or two. */
  private static final TableFunction BUCKETS =
      new TableFunction(
          "range_buckets",
          Signature.of(Type.BIGINT, ANY, ANY, DOUBLE, INTEGER, INTEGER),
          (TableCall.Total)
              in ->
                  in.orNull(0) == null || in.orNull(1) == null
                      ? Collections.emptyIterator()
                      : LongStream.rangeClosed(
                              Math.min(bucket(in, 0, 2), bucket(in, 1, 2)),
                              Math.max(bucket(in, 0, 2), bucket(in, 1, 2)))
                          .iterator(),
          1.5);

  /** Beyond this, doubles no longer tell neighbouring buckets apart. */
  private static final double FARTHEST = 0x1p52;

  static List<FunctionDefinition> all() {
    return List.of(BUCKET, BUCKETS);
  }

  public static boolean fit(Type type) {
    return type.isNumber() || type.isPointInTime();
  }

  /**
   * Buckets of a width, for values that are expected between two places on their {@link
   * NumberLine}.
   */
  public static RangeBuckets between(Range<Double> span, double width) {
    double usable =
        Math.max(
            width,
            Math.max(Math.abs(span.lowerEndpoint()), Math.abs(span.upperEndpoint())) / FARTHEST);
    return new RangeBuckets(
        usable,
        (long) Math.floor(span.lowerEndpoint() / usable),
        (long) Math.floor(span.upperEndpoint() / usable));
  }

  private static long bucket(Arguments in, int value, int settings) {
    double place =
        in.value(value) instanceof Number number
            ? number.doubleValue()
            : NumberLine.position(in.value(value));
    return Double.isNaN(place)
        ? in.integer(settings + 2)
        : Math.max(
            in.integer(settings + 1),
            Math.min(in.integer(settings + 2), (long) Math.floor(place / in.real(settings))));
  }

  public Expression of(Expression value) {
    return new Call(BUCKET, concat(List.of(value), settings()));
  }

  /** Each bucket from that of one value to that of the other, whichever is the greater. */
  public TableCall across(Expression one, Expression other) {
    return TableCall.of(BUCKETS, concat(List.of(one, other), settings()));
  }

  private List<Expression> settings() {
    return List.of(Literal.of(width), Literal.of(first), Literal.of(last));
  }
}
