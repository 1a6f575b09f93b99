package dev.shardplan.catalyst.parts;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.seq;
import static java.util.Objects.requireNonNull;

import dev.shardplan.catalyst.trees.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Sequence;
import org.apache.spark.sql.catalyst.expressions.UnixDate;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** The buckets of a range join, in Spark's expressions. */
public record Buckets(double width, long first, long last) {
  /** Spark makes an array of all the buckets that one range touches. */
  private static final long MOST = 1 << 16;

  /** From the last three arguments of a call. Where there would be too many, several become one. */
  public static Buckets of(List<dev.shardplan.algebra.expression.Expression> arguments) {
    List<Number> settings =
        mapAll(
            arguments.subList(arguments.size() - 3, arguments.size()),
            setting ->
                (Number)
                    requireNonNull(((dev.shardplan.algebra.expression.Literal) setting).value()));
    long first = settings.get(1).longValue();
    long last = settings.get(2).longValue();
    long merged = (last - first) / MOST + 1;
    return new Buckets(
        settings.get(0).doubleValue() * merged,
        Math.floorDiv(first, merged),
        Math.floorDiv(last, merged));
  }

  Expression bucket(Expression value) {
    Expression place =
        Trees.cast(
            value.dataType().equals(DataTypes.DateType) ? new UnixDate(value) : value,
            DataTypes.DoubleType);
    Expression scaled = new Multiply(place, real(1 / width));
    // The cast rounds towards zero, which keeps the order as well as rounding down would.
    // NaN is the greatest double in Spark too. The two skip a NULL, which must stay one.
    Expression bounded =
        new Greatest(
            seq(
                List.of(
                    real((double) first), new Least(seq(List.of(real((double) last), scaled))))));
    return new If(
        new IsNull(value),
        new Literal(null, DataTypes.LongType),
        Trees.cast(bounded, DataTypes.LongType));
  }

  /** The array of the buckets from that of one value to that of the other, or NULL. */
  public Expression across(Expression one, Expression other) {
    List<Expression> ends = List.of(bucket(one), bucket(other));
    return new If(
        new Or(new IsNull(one), new IsNull(other)),
        new Literal(null, new ArrayType(DataTypes.LongType, false)),
        new Sequence(
            new Least(seq(ends)), new Greatest(seq(ends)), Option.empty(), Option.apply("UTC")));
  }

  private static Expression real(double value) {
    return new Literal(value, DataTypes.DoubleType);
  }
}
