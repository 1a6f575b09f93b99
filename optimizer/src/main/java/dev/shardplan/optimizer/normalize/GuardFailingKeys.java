package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Computes a join's key that can fail only for the rows that pass the join's tests of that input. A
 * key is evaluated on all rows, and a test that could not be pushed down is too late to guard it.
 *
 * <pre>
 * a LEFT b ON a.v != 0 AND 10 / a.v = b.k
 *   a LEFT b ON a.v != 0 AND CASE WHEN a.v != 0 THEN 10 / a.v END = b.k
 * </pre>
 */
final class GuardFailingKeys {
  private GuardFailingKeys() {}

  static LogicalNode apply(LogicalNode node) {
    if (node instanceof Filter filter && node.input() instanceof InnerJoin join) {
      return node.mapInputs(input -> guardKeys(join, join.condition(), filter.condition()));
    }
    return node instanceof Join join ? guardKeys(join, join.condition(), join.condition()) : node;
  }

  private static LogicalNode guardKeys(LogicalNode join, Expression condition, Expression tests) {
    if (!condition.canFail()) {
      return join;
    }
    Expression guarded =
        Junction.and(
            mapAll(
                Junction.conjuncts(condition),
                conjunct ->
                    Predicates.isJoinKey(conjunct, join.inputs())
                        ? conjunct.mapOperands(
                            side -> guarded(side, tests, columnsBeside(side, join)))
                        : conjunct));
    List<LogicalNode> inputs = new ArrayList<>(join.inputs());
    Expression result = guarded.substitute(computeAboveJoins(guarded, inputs));
    return result.equals(condition)
        ? join
        : join.rebuild(inputs, Mapping.ofExpressions(value -> value == condition ? result : value));
  }

  /** The search could put an input's own semi join off, but it moves nothing past a projection. */
  private static Map<Expression, Column> computeAboveJoins(
      Expression condition, List<LogicalNode> inputs) {
    Map<Expression, Column> computed = new HashMap<>();
    for (Expression test : Junction.conjuncts(condition)) {
      for (Expression key :
          Predicates.isJoinKey(test, inputs) ? test.operands() : List.<Expression>of()) {
        int side =
            Iterables.indexOf(inputs, input -> key.readsOnly(input.columns()) && hasJoin(input));
        if (side >= 0 && ImpliedFilters.withoutOverflow(new IsNull(key)).canFail()) {
          Assignment assignment = Assignment.of("key", key);
          computed.put(key, assignment.column());
          inputs.set(side, new Project(inputs.get(side), List.of(assignment)));
        }
      }
    }
    return computed;
  }

  private static boolean hasJoin(LogicalNode node) {
    return Filter.inputOf(node) instanceof Join;
  }

  private static Set<Column> columnsBeside(Expression key, LogicalNode join) {
    Set<Column> columns = new HashSet<>();
    keepIf(join.inputs(), input -> key.readsAny(input.columns()))
        .forEach(input -> columns.addAll(input.columns()));
    return columns;
  }

  /** The key, or NULL for a row that fails one of those tests which read only these columns. */
  static Expression guarded(Expression key, Expression tests, Set<Column> columns) {
    List<Expression> guards =
        keepIf(
            Junction.conjuncts(tests),
            test -> test.readsOnly(columns) && !test.isVolatile() && failsOnlyWith(test, key));
    return guards.isEmpty() || !key.canFail()
        ? key
        : new Case(key.type(), List.of(Junction.and(guards), key, new Literal(null, key.type())));
  }

  /** A guard is evaluated on all rows too, so it must bring no error of its own. */
  private static boolean failsOnlyWith(Expression test, Expression key) {
    return !test.canFail()
        || isAlwaysEvaluatedBy(test, key)
        || ((test instanceof Comparison || test instanceof InList || test instanceof Junction)
            && Iterables.all(test.operands(), part -> failsOnlyWith(part, key)));
  }

  private static boolean isAlwaysEvaluatedBy(Expression part, Expression whole) {
    return whole.equals(part)
        || ((whole instanceof Call || whole instanceof Cast)
            && Iterables.any(whole.operands(), operand -> isAlwaysEvaluatedBy(part, operand)));
  }
}
