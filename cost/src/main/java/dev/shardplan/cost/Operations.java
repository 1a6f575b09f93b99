package dev.shardplan.cost;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Declaration;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/**
 * The work that an operator's expressions take on each row, in nodes. Those that compute a decimal
 * are counted apart, since many engines are far slower at them.
 */
public record Operations(int plain, int decimal) {
  /** Shared operands can make an expression too large to walk. It then counts as plain. */
  private static final int LARGEST_WALKED = 10_000;

  private static final int DIGITS_IN_A_LONG = 18;

  public static Operations of(List<? extends Expression> expressions) {
    long all = 0;
    int decimal = 0;
    for (Expression expression : expressions) {
      all += expression.equals(Literal.TRUE) ? 0 : expression.size();
      if (expression.size() <= LARGEST_WALKED) {
        decimal += decimalCalls(expression);
        all += declaredExtra(expression);
      }
    }
    return new Operations(Ints.saturatedCast(all - decimal), decimal);
  }

  /** A key is hashed and compared, and a call adds its argument to its group. */
  public static Operations ofGrouping(Operator.Aggregate grouping) {
    long plain = 2L * grouping.keys().size();
    int decimal = 0;
    for (AggregateCall call : grouping.calls()) {
      if (addsWideDecimals(call)) {
        decimal++;
      } else {
        plain++;
      }
      plain += extra(call.function());
      for (Expression argument : call.arguments()) {
        if (!argument.operands().isEmpty()) {
          Operations computing = of(List.of(argument));
          plain += computing.plain;
          decimal += computing.decimal;
        }
      }
    }
    return new Operations(Ints.saturatedCast(plain), decimal);
  }

  /** The seconds that they take on so many rows. */
  public double price(CostModel model, Spread on, double rows, Meter meter) {
    return model.evaluate(on, rows, plain, meter)
        + (decimal == 0 ? 0 : model.evaluateDecimals(on, rows, decimal, meter));
  }

  private static boolean addsWideDecimals(AggregateCall call) {
    return isDecimal(call.column())
        && !call.function().has(AggregateFunction.Trait.PICKS_A_VALUE)
        && !Iterables.any(
            call.arguments(), argument -> isDecimal(argument) && fitsALong(argument.type()));
  }

  private static boolean fitsALong(Type decimal) {
    return !decimal.equals(Type.DECIMAL) && decimal.precision() <= DIGITS_IN_A_LONG;
  }

  /** What the calls of an expression cost beyond one operation each. */
  public static long costOfCalls(Expression expression) {
    return expression.size() <= LARGEST_WALKED ? declaredExtra(expression) : 0;
  }

  private static long declaredExtra(Expression expression) {
    long extra = expression instanceof Call call ? call.function().cost() - 1 : 0;
    for (Expression operand : expression.operands()) {
      extra += declaredExtra(operand);
    }
    return extra;
  }

  /** What a declared aggregate costs beyond the one operation of any call. */
  private static int extra(FunctionDefinition function) {
    return Declaration.of(function).map(declared -> declared.cost() - 1).orElse(0);
  }

  private static int decimalCalls(Expression expression) {
    int calls = expression instanceof Call && isDecimal(expression) ? 1 : 0;
    for (Expression operand : expression.operands()) {
      calls += decimalCalls(operand);
    }
    return calls;
  }

  private static boolean isDecimal(Expression expression) {
    return expression.type().kind() == Type.Kind.DECIMAL;
  }
}
