package dev.shardplan.spark;

import static dev.shardplan.spark.Scala.seq;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.type.Type;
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
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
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
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructType;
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
    return value.dataType().equals(type)
        ? value
        : new Cast(value, type, Option.apply("UTC"), EvalMode.ANSI());
  }

  /** The same value, held in another way. */
  static Expression convert(Expression value, Type type, Codec to) {
    DataType held = value.dataType();
    if (held.equals(to.held())) {
      return value;
    }
    if (type.equals(Type.NULL)) {
      return constant(null, to.held());
    }
    boolean isBoxed = held.equals(SparkTypes.BOXED) || to.held().equals(SparkTypes.BOXED);
    return type.isNumber() && !isBoxed
        ? cast(value, to.held())
        : recode(value, Codec.of(type, held), to);
  }

  /** Converts through our own value. */
  static Expression recode(Expression value, Codec from, Codec to) {
    return apply(row -> to.write(from.read(row, 0)), List.of(value), to.held(), true);
  }

  /** Values that are equal in SQL as equal bytes, which is how Spark compares keys. */
  static Expression asKey(Expression value) {
    return SparkTypes.isFloating(value.dataType()) ? new NormalizeNaNAndZero(value) : value;
  }

  /** Two keys that match NULL with NULL in a join that itself never does. */
  static List<Expression> asNullSafeKeys(Expression value) {
    DataType type = value.dataType();
    return List.of(firstNotNull(List.of(value, constant(anyValue(type), type))), isNull(value));
  }

  private static Object anyValue(DataType type) {
    if (type instanceof ArrayType) {
      return new GenericArrayData(new Object[0]);
    }
    if (type instanceof StructType struct) {
      return new GenericInternalRow(struct.size());
    }
    Type own = SparkTypes.typeOf(type);
    String text = own.isPointInTime() ? "1970-01-01" : own.equals(Type.TIME) ? "00:00:00" : "0";
    return requireNonNull(Codec.of(own, type).write(own.fromText(text)));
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
