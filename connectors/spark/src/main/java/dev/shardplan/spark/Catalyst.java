package dev.shardplan.spark;

import static dev.shardplan.spark.Scala.seq;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.NumericEvalContext;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.ObjectType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Makes Spark's expressions, none of which then depends on a session's settings. */
final class Catalyst {
  /** Overflow and division by zero are errors, and no decimal is rounded to make room. */
  static final NumericEvalContext EXACT = new NumericEvalContext(EvalMode.ANSI(), false);

  private Catalyst() {}

  /** A function that is sent to the executors. Its values are in Spark's form. */
  interface RowFunction extends Function<InternalRow, @Nullable Object>, Serializable {}

  static Attribute attribute(String name, DataType type) {
    return new AttributeReference(
        name, type, true, Metadata.empty(), NamedExpression.newExprId(), seq(List.of()));
  }

  static NamedExpression named(String name, Expression value) {
    return new Alias(
        value, name, NamedExpression.newExprId(), seq(List.of()), Option.empty(), seq(List.of()));
  }

  static Expression constant(@Nullable Object value, DataType type) {
    return new Literal(value, type);
  }

  static Expression integer(int value) {
    return constant(value, DataTypes.IntegerType);
  }

  static Expression not(Expression operand) {
    return new Not(operand);
  }

  static Expression isNull(Expression operand) {
    return new IsNull(operand);
  }

  static Expression firstNotNull(List<Expression> operands) {
    return new Coalesce(seq(operands));
  }

  static Expression cast(Expression value, DataType type) {
    return cast(value, type, "UTC");
  }

  static Expression cast(Expression value, DataType type, String zone) {
    return value.dataType().equals(type)
        ? value
        : new Cast(value, type, Option.apply(zone), EvalMode.ANSI());
  }

  /** The same value, held in another way. */
  static Expression convert(Expression value, DataType to) {
    DataType from = value.dataType();
    if (from.equals(to) || !(SparkValues.isBoxed(from) || SparkValues.isBoxed(to))) {
      return cast(value, to);
    }
    return apply(
        row -> SparkValues.toSpark(SparkValues.read(row, 0, from), to), List.of(value), to, true);
  }

  /** Values that are equal in SQL as equal bytes, which is how Spark compares keys. */
  static Expression asKey(Expression value) {
    return value.dataType().equals(DataTypes.DoubleType) ? new NormalizeNaNAndZero(value) : value;
  }

  /** Two keys that match NULL with NULL in a join that itself never does. */
  static List<Expression> asNullSafeKeys(Expression value) {
    DataType type = value.dataType();
    return List.of(
        firstNotNull(List.of(value, Literal.create(SparkValues.anyValueOf(type), type))),
        isNull(value));
  }

  static SortOrder order(Expression value, boolean descending, boolean nullsFirst) {
    return new SortOrder(
        value,
        descending ? Descending$.MODULE$ : Ascending$.MODULE$,
        nullsFirst ? NullsFirst$.MODULE$ : NullsLast$.MODULE$,
        seq(List.of()));
  }

  /** Calls Java code from the generated code, on a row of the arguments. */
  static Expression apply(
      RowFunction function, List<Expression> arguments, DataType type, boolean deterministic) {
    return invoke(
        function,
        Function.class,
        "apply",
        CreateStruct.create(seq(arguments)),
        type,
        deterministic);
  }

  /** Calls a method of a public interface. NULL in, NULL out. */
  static <T> Expression invoke(
      T target,
      Class<T> type,
      String method,
      Expression argument,
      DataType result,
      boolean deterministic) {
    return new Invoke(
        constant(target, new ObjectType(type)),
        method,
        result,
        seq(List.of(argument)),
        seq(List.of()),
        true,
        true,
        deterministic);
  }
}
