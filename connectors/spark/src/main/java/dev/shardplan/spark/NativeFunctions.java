package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.seq;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.DayOfMonth;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide;
import org.apache.spark.sql.catalyst.expressions.Month;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Quarter;
import org.apache.spark.sql.catalyst.expressions.Remainder;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** The standard scalar functions for which Spark generates code with our meaning. */
final class NativeFunctions {
  /**
   * A product with more places than this would leave too few of Spark's 38 digits before the point.
   */
  private static final int MOST_PLACES = 10;

  private NativeFunctions() {}

  static Optional<Expression> of(Call call, List<Expression> arguments) {
    return Optional.ofNullable(
        switch (call.function().name()) {
          case "+", "-", "*", "/", "%", "mod", "abs" -> arithmetic(call, arguments);
          case "extract" -> dateField(call, arguments.get(1));
          case "substring", "substr" ->
              call.operands().get(0).type().isText()
                      && call.operands().stream().skip(1).allMatch(NativeFunctions::isSmallPositive)
                  ? new Substring(
                      arguments.get(0),
                      Catalyst.cast(arguments.get(1), DataTypes.IntegerType),
                      arguments.size() > 2
                          ? Catalyst.cast(arguments.get(2), DataTypes.IntegerType)
                          : Catalyst.integer(Integer.MAX_VALUE))
                  : null;
          case "||" ->
              call.operands().stream().allMatch(operand -> operand.type().isText())
                  ? new Concat(seq(arguments))
                  : null;
          default -> null;
        });
  }

  /** A constant gets no more digits than it has, which leaves more for what is computed from it. */
  static Expression asDecimal(Expression number) {
    if (number.foldable()
        && number.children().isEmpty()
        && number.eval(null) instanceof Number whole) {
      Decimal digits = Decimal.apply(BigDecimal.valueOf(whole.longValue()));
      return Catalyst.constant(digits, new DecimalType(digits.precision(), 0));
    }
    return Catalyst.cast(number, SparkTypes.asDecimal(number.dataType()));
  }

  private static boolean isSmallPositive(Object operand) {
    return operand instanceof Literal literal
        && literal.value() instanceof Long number
        && number > 0
        && number <= Short.MAX_VALUE;
  }

  private static @Nullable Expression dateField(Call call, Expression date) {
    if (!(date.dataType().equals(DataTypes.DateType)
        && call.operands().get(0) instanceof Literal field
        && field.value() instanceof String name)) {
      return null;
    }
    return switch (Names.fold(name)) {
      case "year" -> asDecimal(new Year(date));
      case "quarter" -> asDecimal(new Quarter(date));
      case "month" -> asDecimal(new Month(date));
      case "day" -> asDecimal(new DayOfMonth(date));
      default -> null;
    };
  }

  private static @Nullable Expression arithmetic(Call call, List<Expression> arguments) {
    Type type = call.type();
    if (!type.isNumber()
        || type.equals(Type.REAL)
        || !call.operands().stream().allMatch(operand -> operand.type().isNumber())) {
      return null;
    }
    String name = call.function().name();
    boolean isDecimal = type.kind() == Type.Kind.DECIMAL;
    DataType held = SparkTypes.typeFor(type);
    List<Expression> operands =
        mapAll(
            arguments, argument -> isDecimal ? asDecimal(argument) : Catalyst.cast(argument, held));
    Expression left = operands.get(0);
    if (operands.size() == 1) {
      // Spark negates a decimal with only 34 digits.
      return isDecimal
          ? null
          : name.equals("abs")
              ? new Abs(left, true)
              : name.equals("-") ? new UnaryMinus(left, true) : null;
    }
    Expression right = operands.get(1);
    if (isDecimal
        && SparkTypes.asDecimal(left.dataType()).scale()
                + SparkTypes.asDecimal(right.dataType()).scale()
            > MOST_PLACES) {
      return null;
    }
    return switch (name) {
      case "+" -> new Add(left, right, Catalyst.EXACT);
      case "-" -> new Subtract(left, right, Catalyst.EXACT);
      case "*" -> new Multiply(left, right, Catalyst.EXACT);
      case "/" ->
          isDecimal
              ? null
              : type.isInteger()
                  ? Catalyst.cast(
                      new IntegralDivide(
                          Catalyst.cast(left, DataTypes.LongType),
                          Catalyst.cast(right, DataTypes.LongType),
                          Catalyst.EXACT),
                      held)
                  : new Divide(left, right, Catalyst.EXACT);
      default -> type.isInteger() ? new Remainder(left, right, Catalyst.EXACT) : null;
    };
  }
}
