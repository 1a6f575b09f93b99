package dev.shardplan.jdbc.analyze;

import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;

/**
 * Finds where a view of MySQL may give other rows by PostgreSQL's rules. MySQL compares text
 * without regard to case, divides integers into decimals, sorts NULL first and has numbers for
 * truth values. So a view may pass any column along, but compute only with exact numbers and
 * compare only those and times.
 */
final class MySqlMeaning {
  /** The keywords and functions that a parenthesis may follow. */
  private static final String[] BEFORE_BRACKET =
      """
      abs all and any as between by case coalesce count distinct else exists from having ifnull in join max
      min not nullif on or select sum then union using when where"""
          .split("\\s+", -1);

  private MySqlMeaning() {}

  static Optional<String> ofWords(List<Token> query) {
    for (int i = 0; i < query.size(); i++) {
      Token token = query.get(i);
      boolean isCall = token.isName() && i + 1 < query.size() && query.get(i + 1).is("(");
      if ((isCall && !token.isAny(BEFORE_BRACKET))
          || token.isAny("/", "%", "^", "|", "&", "~", "@", "ORDER", "LIMIT", "INTERVAL", "ROLLUP")
          || token.text().startsWith("\"")) {
        return Optional.of(token.text() + " may mean something else in MySQL");
      }
    }
    return Optional.empty();
  }

  static Optional<String> ofPlan(LogicalPlan plan) {
    if (plan.outputs().stream().anyMatch(output -> output.column().type().equals(Type.BOOLEAN))) {
      return Optional.of("MySQL gives a number for a truth value");
    }
    return isAlike(plan.root())
        ? Optional.empty()
        : Optional.of(
            "it compares or computes with text or other values for which MySQL has its own rules");
  }

  private static boolean isAlike(LogicalNode node) {
    if (node instanceof SetOperation operation
        && !operation.isBagUnion()
        && !node.columns().stream().allMatch(MySqlMeaning::isAlike)) {
      return false;
    }
    boolean passesValues =
        node instanceof Project
            || node instanceof SetOperation
            || node instanceof CteReference
            || node instanceof InlineRows;
    return node.expressions().stream()
            .allMatch(value -> (passesValues && value.operands().isEmpty()) || isAlike(value))
        && node.inputs().stream().allMatch(MySqlMeaning::isAlike);
  }

  private static boolean isAlike(Expression value) {
    if (value instanceof IsNull && value.operands().get(0) instanceof Column) {
      return true;
    }
    if (value instanceof Call
        && !value.operands().stream().allMatch(operand -> isExact(operand.type()))) {
      return false;
    }
    Type type = value.type();
    return (isExact(type) || type.isDateOrTimestamp() || type.equals(Type.BOOLEAN))
        && value.operands().stream().allMatch(MySqlMeaning::isAlike);
  }

  private static boolean isExact(Type type) {
    return type.isNumber() && !type.isFloatingPoint();
  }
}
