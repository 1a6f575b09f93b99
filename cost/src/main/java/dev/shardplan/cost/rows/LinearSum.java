package dev.shardplan.cost.rows;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An expression of numbers, times and intervals as a constant plus multiples of other expressions.
 * Each of those stands for its place on the {@link NumberLine}.
 */
final class LinearSum {
  private static final double SECONDS_PER_DAY = 86_400;
  private static final double SECONDS_PER_MICRO = 1e-6;

  final Map<Expression, Double> terms = new LinkedHashMap<>();

  /** NaN if it has no value yet, as a parameter has not. */
  double constant;

  private LinearSum() {}

  /** One expression times a sign, less another. */
  static LinearSum difference(double sign, Expression left, Expression right) {
    LinearSum sum = new LinearSum();
    sum.add(left, sign);
    sum.add(right, -1);
    return sum;
  }

  /** Whether it is a call of the built-in function with this name. */
  static boolean calls(Expression expression, String name) {
    return expression instanceof Call call
        && call.function().name().equals(name)
        && Functions.standard().contains(call.function());
  }

  private static boolean isOnLine(Type type) {
    return type.isNumber()
        || type.isPointInTime()
        || type.equals(Type.TIME)
        || type.equals(Type.INTERVAL);
  }

  /** Adds a multiple of the expression. Times count in seconds. */
  private void add(Expression expression, double factor) {
    Type type = expression.type();
    List<Expression> operands = expression.operands();
    if (expression instanceof Literal literal) {
      constant += factor * valueOf(literal);
    } else if (expression.isConstant()) {
      constant = Double.NaN;
    } else if (expression instanceof Cast cast && keepsPlace(cast.operand().type(), type)) {
      add(cast.operand(), factor);
    } else if ((calls(expression, "+") || calls(expression, "-"))
        && Iterables.all(operands, operand -> isOnLine(operand.type()))) {
      for (int i = 0; i < operands.size(); i++) {
        boolean isTaken = calls(expression, "-") && i == operands.size() - 1;
        add(operands.get(i), (isTaken ? -factor : factor) * asDays(operands.get(i).type(), type));
      }
    } else if (calls(expression, "*") && operands.get(0) instanceof Literal times) {
      add(operands.get(1), factor * valueOf(times));
    } else if (calls(expression, "*") && operands.get(1) instanceof Literal times) {
      add(operands.get(0), factor * valueOf(times));
    } else if (calls(expression, "/")
        && !type.isInteger()
        && operands.get(1) instanceof Literal by) {
      add(operands.get(0), factor / valueOf(by));
    } else if ((calls(expression, "extract") || calls(expression, "date_part"))
        && operands.get(0) instanceof Literal field
        && field.value() instanceof String name
        && Names.fold(name).equals("epoch")) {
      add(operands.get(1), factor);
    } else {
      terms.merge(expression, factor * unitOf(type), Double::sum);
    }
  }

  private static boolean keepsPlace(Type from, Type to) {
    return from.isNumber()
        ? to.isNumber()
        : from.isPointInTime() && to.isPointInTime() && !to.equals(Type.DATE);
  }

  /** A number that is added to a date, or is the difference of two, counts days. */
  private static double asDays(Type operand, Type result) {
    return operand.isNumber() == result.isNumber()
        ? 1
        : operand.isNumber() ? SECONDS_PER_DAY : 1 / SECONDS_PER_DAY;
  }

  private static double valueOf(Literal literal) {
    return literal.value() == null
        ? Double.NaN
        : NumberLine.position(literal.value()) * unitOf(literal.type());
  }

  private static double unitOf(Type type) {
    return type.equals(Type.DATE)
        ? SECONDS_PER_DAY
        : type.equals(Type.INTERVAL) ? SECONDS_PER_MICRO : 1;
  }
}
