package dev.shardplan.catalyst.parts;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.ForeignTrait;
import dev.shardplan.catalyst.trees.Trees;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.DateAdd;
import org.apache.spark.sql.catalyst.expressions.DateDiff;
import org.apache.spark.sql.catalyst.expressions.DateSub;
import org.apache.spark.sql.catalyst.expressions.DayOfMonth;
import org.apache.spark.sql.catalyst.expressions.DayOfWeek;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Month;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Quarter;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.expressions.StringTrim;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;

/**
 * What can be promised of Spark's expressions. Spark does not say which can fail, so all may but
 * those listed here.
 */
final class Traits {
  private static final ImmutableSet<Class<?>> NEVER_FAILING =
      ImmutableSet.of(
          BoundReference.class,
          Literal.class,
          ScalarSubquery.class,
          And.class,
          Or.class,
          Not.class,
          IsNull.class,
          IsNotNull.class,
          IsNaN.class,
          EqualTo.class,
          EqualNullSafe.class,
          LessThan.class,
          LessThanOrEqual.class,
          GreaterThan.class,
          GreaterThanOrEqual.class,
          In.class,
          InSet.class,
          If.class,
          CaseWhen.class,
          Coalesce.class,
          Least.class,
          Greatest.class,
          Substring.class,
          Upper.class,
          Lower.class,
          Length.class,
          StringTrim.class,
          StartsWith.class,
          EndsWith.class,
          Contains.class,
          Year.class,
          Quarter.class,
          Month.class,
          DayOfMonth.class,
          DayOfWeek.class,
          DateAdd.class,
          DateSub.class,
          DateDiff.class,
          MakeDecimal.class,
          GetStructField.class,
          CreateNamedStruct.class,
          UnscaledValue.class,
          NormalizeNaNAndZero.class,
          KnownFloatingPointNormalized.class);

  private Traits() {}

  /** Those of a deterministic template with so many arguments. */
  static ForeignTrait[] of(Expression body, int arguments) {
    Set<ForeignTrait> traits = EnumSet.of(ForeignTrait.DETERMINISTIC);
    if (!Trees.holds(body, Traits::mayFail)) {
      traits.add(ForeignTrait.NEVER_FAILS);
    }
    if (IntStream.range(0, arguments).allMatch(argument -> passesNull(body, argument))) {
      traits.add(ForeignTrait.NULL_STRICT);
    }
    return traits.toArray(new ForeignTrait[0]);
  }

  private static boolean passesNull(Expression expression, int argument) {
    return expression instanceof BoundReference gap
        ? gap.ordinal() == argument
        : expression.nullIntolerant()
            && expression.children().exists(child -> passesNull(child, argument));
  }

  private static boolean mayFail(Expression node) {
    if (node instanceof Add || node instanceof Subtract || node instanceof Multiply) {
      // A decimal's result has room for any operands, unless its digits were cut to the most that
      // Spark has.
      return node.dataType() instanceof DecimalType decimal
          ? decimal.precision() == DecimalType.MAX_PRECISION()
          : !(node.dataType() instanceof FractionalType)
              && !(node.dataType() instanceof IntegralType && !isAnsi(node));
    }
    if (node instanceof Divide divide) {
      return !(divide.right() instanceof Literal by
          && by.value() instanceof Double value
          && value != 0);
    }
    if (node instanceof Cast cast) {
      DataType from = cast.child().dataType();
      return !(from instanceof NumericType
          && cast.dataType() instanceof NumericType
          && Cast.canUpCast(from, cast.dataType()));
    }
    if (node instanceof Like like) {
      return !(like.right() instanceof Literal pattern)
          || String.valueOf(pattern.value()).indexOf(like.escapeChar()) >= 0;
    }
    if (node instanceof StaticInvoke call) {
      return call.staticObject() != CharVarcharCodegenUtils.class
          || !call.functionName().equals("readSidePadding");
    }
    return !NEVER_FAILING.contains(node.getClass());
  }

  static boolean isAnsi(Expression node) {
    return Trees.modeOf(node).map(EvalMode.ANSI()::equals).orElse(true);
  }
}
