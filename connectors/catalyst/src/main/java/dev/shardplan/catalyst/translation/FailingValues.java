package dev.shardplan.catalyst.translation;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps what can fail around one join to the rows that Spark computes it for, whatever order our
 * joins get.
 */
final class FailingValues {
  private final List<LogicalNode> inputs;
  private final List<Assignment> deferred = new ArrayList<>();
  private List<Expression> conjuncts;

  /** The inputs are changed in place. */
  FailingValues(List<LogicalNode> inputs, Expression condition) {
    this.inputs = inputs;
    this.conjuncts = Junction.conjuncts(condition);
  }

  /**
   * Spark's compiled code computes a value of the input that it streams past a broadcast only once
   * it needs it: for a key, else for a match.
   */
  void deferThoseOf(int streamed) {
    Set<Column> keys = new HashSet<>();
    keepIf(conjuncts, conjunct -> !sidesOfKey(conjunct).isEmpty())
        .forEach(key -> keys.addAll(key.columns()));
    inputs.set(streamed, withoutDeferred(inputs.get(streamed), keys));
    for (Assignment value : Lists.reverse(deferred)) {
      conjuncts =
          mapAll(conjuncts, conjunct -> conjunct.substitute(Map.of(value.column(), value.value())));
    }
  }

  private LogicalNode withoutDeferred(LogicalNode node, Set<Column> needed) {
    if (!(node instanceof Project project)) {
      return node;
    }
    Set<Column> neededBelow = new HashSet<>(needed);
    keepIf(project.assignments(), value -> needed.contains(value.column()))
        .forEach(value -> neededBelow.addAll(value.value().columns()));
    LogicalNode input = withoutDeferred(node.input(), neededBelow);
    List<Assignment> later =
        keepIf(
            project.assignments(),
            value ->
                !needed.contains(value.column())
                    && (value.value().canFail() || !value.value().readsOnly(input.columns())));
    deferred.addAll(later);
    return Project.of(input, keepIf(project.assignments(), value -> !later.contains(value)));
  }

  /**
   * In another order of the joins, a key would be computed for rows that Spark's order has dropped
   * by then.
   */
  void computeKeys() {
    conjuncts =
        mapAll(
            conjuncts,
            conjunct -> {
              List<Integer> sides = sidesOfKey(conjunct);
              return sides.isEmpty()
                  ? conjunct
                  : conjunct.mapOperands(
                      key ->
                          key.canFail()
                              ? computed(key, sides.get(conjunct.operands().indexOf(key)))
                              : key);
            });
  }

  private Column computed(Expression key, int side) {
    Assignment value = Assignment.of("key", key);
    inputs.set(side, new Project(inputs.get(side), List.of(value)));
    return value.column();
  }

  /** For an equality of the two inputs, the input of each operand; else none. */
  private List<Integer> sidesOfKey(Expression conjunct) {
    List<Integer> sides =
        conjunct instanceof Comparison equality && equality.isEquality()
            ? mapAll(
                conjunct.operands(),
                key ->
                    key.isConstant()
                        ? -1
                        : Iterables.indexOf(inputs, input -> key.readsOnly(input.columns())))
            : List.of();
    return sides.containsAll(List.of(0, 1)) ? sides : List.of();
  }

  Expression condition() {
    return Junction.and(conjuncts);
  }

  /** The join with the deferred values on top. */
  LogicalNode above(LogicalNode join) {
    LogicalNode rows = join;
    for (Assignment value : deferred) {
      rows = new Project(rows, List.of(value));
    }
    return rows;
  }
}
