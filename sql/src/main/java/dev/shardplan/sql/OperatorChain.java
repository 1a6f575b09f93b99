package dev.shardplan.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import java.util.ArrayDeque;
import java.util.Deque;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Expression;

/**
 * Binds a run of arithmetic and concatenation. The parser ranks {@code ^} and {@code ||} otherwise
 * than PostgreSQL, so its tree is read back into written order and grouped again.
 */
final class OperatorChain {
  /** A higher rank binds more tightly. All group from the left. */
  private static final ImmutableMap<String, Integer> RANKS =
      ImmutableMap.of("||", 1, "+", 2, "-", 2, "*", 3, "/", 3, "%", 3, "^", 4);

  private final ExpressionBinder expressions;
  private final Deque<Term> operands = new ArrayDeque<>();
  private final Deque<String> operators = new ArrayDeque<>();

  private OperatorChain(ExpressionBinder expressions) {
    this.expressions = expressions;
  }

  static boolean takes(Expression expression) {
    return expression instanceof BinaryExpression binary
        && RANKS.containsKey(binary.getStringExpression());
  }

  static Term bind(Expression chain, ExpressionBinder expressions) {
    OperatorChain grouping = new OperatorChain(expressions);
    grouping.read(chain);
    grouping.applyDownTo(0);
    return grouping.operands.pop();
  }

  /** A chain nests to the left, one level for each operator, so that side is walked in a loop. */
  private void read(Expression expression) {
    Deque<BinaryExpression> links = new ArrayDeque<>();
    for (; takes(expression); expression = links.element().getLeftExpression()) {
      links.push((BinaryExpression) expression);
    }
    operands.push(expressions.bind(expression));
    for (BinaryExpression link : links) {
      applyDownTo(rankOf(link.getStringExpression()));
      operators.push(link.getStringExpression());
      read(link.getRightExpression());
    }
  }

  private void applyDownTo(int rank) {
    while (!operators.isEmpty() && rankOf(operators.element()) >= rank) {
      Term right = operands.pop();
      operands.push(Terms.call(operators.pop(), operands.pop(), right));
    }
  }

  private static int rankOf(String operator) {
    return requireNonNull(RANKS.get(operator));
  }
}
