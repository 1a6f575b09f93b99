package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Junction.Connective;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.NormalForms;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Folds constants and simplifies an expression, keeping its type. The result is in negation normal
 * form, with constants on the right of comparisons.
 *
 * <p>It is told whether NULL counts as FALSE here: {@code x AND NULL} is FALSE as a filter, but not
 * as a value. A volatile call is never dropped or merged, and nothing that can fail moves ahead of
 * its guard.
 */
final class Simplifier {
  private static final Simplifier PLAIN = new Simplifier(column -> false);

  private final Predicate<Column> neverNull;

  Simplifier(Predicate<Column> neverNull) {
    this.neverNull = neverNull;
  }

  static Expression condition(Expression predicate) {
    return PLAIN.simplify(predicate, true);
  }

  Expression value(Expression expression) {
    return simplify(expression, false);
  }

  Expression simplify(Expression expression, boolean nullIsFalse) {
    Expression simple =
        expression.operands().isEmpty() ? expression : compound(expression, nullIsFalse);
    if (!nullIsFalse) {
      return simple;
    }
    if (simple instanceof Literal literal && literal.isNull()) {
      return Literal.FALSE;
    }
    return simple instanceof Junction || simple instanceof Case || simple instanceof Coalesce
        ? NullSafeEquality.in(simple)
        : simple;
  }

  private Expression compound(Expression expression, boolean nullIsFalse) {
    if (expression instanceof Not not && isNegatable(not.operand())) {
      return simplify(NormalForms.negate(not.operand()), nullIsFalse);
    }
    if (expression instanceof Junction junction) {
      return junction(junction, nullIsFalse);
    }
    Expression rebuilt = expression.mapOperands(this::value);
    if (rebuilt instanceof Case caseWhen) {
      return caseWhen(caseWhen);
    }
    boolean allConstant = true;
    boolean anyNull = false;
    for (Expression operand : rebuilt.operands()) {
      allConstant &= operand instanceof Literal;
      anyNull |= operand instanceof Literal literal && literal.isNull();
    }
    if (allConstant) {
      return Evaluator.constant(rebuilt).map(Expression.class::cast).orElse(rebuilt);
    }
    if (anyNull && NullAnalysis.isStrict(rebuilt) && !rebuilt.isVolatile()) {
      return new Literal(null, rebuilt.type());
    }
    if (rebuilt instanceof Not not && isNegatable(not.operand())) {
      return simplify(rebuilt, nullIsFalse);
    }
    if (nullIsFalse
        && rebuilt instanceof Comparison same
        && same.comparator() == Comparison.Comparator.EQ
        && same.left() instanceof Column
        && same.left() == same.right()) {
      return value(new Not(new IsNull(same.left())));
    }
    if (rebuilt instanceof Comparison comparison) {
      return comparison(
          comparison.left() instanceof Literal
                  || (comparison.left().hasParameters()
                      && comparison.left().isConstant()
                      && !comparison.right().isConstant())
              ? comparison.mirrored()
              : comparison);
    }
    if (rebuilt instanceof IsNull isNull && isNeverNull(isNull.operand())) {
      return Literal.FALSE;
    }
    if (rebuilt instanceof InList list && list.items().size() == 1) {
      return comparison(Comparison.equal(list.operand(), list.items().get(0)));
    }
    if (rebuilt instanceof Coalesce
        && isNeverNull(rebuilt.operands().get(0))
        && !rebuilt.isVolatile()) {
      return typed(rebuilt.operands().get(0), rebuilt.type());
    }
    return rebuilt;
  }

  private static boolean isNegatable(Expression operand) {
    return operand instanceof Not || operand instanceof Junction || operand instanceof Comparison;
  }

  private boolean isNeverNull(Expression expression) {
    return !expression.isVolatile() && NullAnalysis.isNeverNull(expression, neverNull);
  }

  private static Expression typed(Expression expression, Type type) {
    if (expression.type().equals(type)) {
      return expression;
    }
    return expression instanceof Literal literal
        ? new Literal(literal.value(), type)
        : new Cast(expression, type);
  }

  private Expression comparison(Comparison comparison) {
    Expression left = comparison.left();
    Expression right = comparison.right();
    Comparison.Comparator comparator = comparison.comparator();
    if (left instanceof Cast cast
        && cast.operand().type().equals(Type.DATE)
        && right instanceof Literal literal
        && literal.value() instanceof LocalDateTime time
        && time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      return new Comparison(comparator, cast.operand(), Literal.of(time.toLocalDate()));
    }
    if (comparator.isNullSafe() && right instanceof Literal literal && literal.isNull()) {
      return value(comparison.isEquality() ? new IsNull(left) : new Not(new IsNull(left)));
    }
    if (comparator.isNullSafe() && isNeverNull(left) && isNeverNull(right)) {
      return new Comparison(
          comparison.isEquality() ? Comparison.Comparator.EQ : Comparison.Comparator.NEQ,
          left,
          right);
    }
    return comparison;
  }

  private static Expression caseWhen(Case caseWhen) {
    if (caseWhen.isVolatile()) {
      return caseWhen;
    }
    List<Expression> operands = new ArrayList<>();
    Expression otherwise = caseWhen.otherwise();
    for (int branch = 0; branch < caseWhen.branchCount(); branch++) {
      if (caseWhen.condition(branch).equals(Literal.TRUE)) {
        otherwise = caseWhen.result(branch);
        break;
      }
      if (!(caseWhen.condition(branch) instanceof Literal)) {
        operands.addAll(List.of(caseWhen.condition(branch), caseWhen.result(branch)));
      }
    }
    if (operands.isEmpty()) {
      return typed(otherwise, caseWhen.type());
    }
    // The branch that gave it its type may be gone.
    operands.add(Typing.asWideAs(caseWhen, otherwise));
    return operands.size() == caseWhen.operands().size()
        ? caseWhen
        : new Case(caseWhen.type(), operands);
  }

  private Expression junction(Junction junction, boolean nullIsFalse) {
    Connective connective = junction.connective();
    List<Expression> operands = new ArrayList<>();
    Set<Expression> seen = new HashSet<>();
    for (Expression written : junction.operands()) {
      for (Expression operand : connective.split(simplify(written, nullIsFalse))) {
        if (operand.isVolatile() || seen.add(operand)) {
          operands.add(operand);
        }
      }
    }
    Literal decisive = connective.dual().identity();
    if (seen.contains(decisive)) {
      return connective.of(concat(keepIf(operands, Expression::isVolatile), List.of(decisive)));
    }
    if (connective == Connective.OR) {
      return FactorDisjunction.apply(operands);
    }
    return operands.equals(junction.operands()) ? junction : connective.of(operands);
  }
}
