package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.ParameterValues;

/** Writes the values of parameters into physical operators. */
record OperatorBinding(ParameterValues values) {
  Operator of(Operator operator) {
    if (!Iterables.any(operator.expressions(), Expression::hasParameters)) {
      return operator;
    }
    Mapping bound = Mapping.ofExpressions(values::bind);
    if (operator instanceof Operator.Scan scan) {
      return scan.withFilter(condition(scan.filter()));
    }
    if (operator instanceof Operator.Filter filter) {
      return new Operator.Filter(condition(filter.condition()));
    }
    if (operator instanceof Operator.Project project) {
      return new Operator.Project(
          mapAll(project.assignments(), assignment -> assignment.map(bound)));
    }
    if (operator instanceof Operator.Join join) {
      return new Operator.Join(
          join.kind(),
          join.algorithm(),
          join.build(),
          mapAll(
              join.keys(),
              key ->
                  new Operator.JoinKey(
                      values.bind(key.left()), values.bind(key.right()), key.nullsMatch())),
          condition(join.residual()),
          // A hash join may need its test to stay an equality.
          join.test() instanceof Comparison
              ? join.test().mapOperands(values::bind)
              : values.bind(join.test()),
          join.mark(),
          join.isReduction(),
          join.sortedBy());
    }
    if (operator instanceof Operator.Aggregate aggregate) {
      return new Operator.Aggregate(
          aggregate.phase(),
          aggregate.keys(),
          mapAll(aggregate.calls(), call -> call.map(bound)),
          aggregate.sortedBy());
    }
    if (operator instanceof Operator.Window window) {
      return new Operator.Window(
          window.partition(),
          window.order(),
          mapAll(window.calls(), call -> call.map(bound)),
          window.sortedBy());
    }
    if (operator instanceof CallOperator.Generate generate) {
      return new CallOperator.Generate(generate.call().map(bound));
    }
    if (operator instanceof Operator.Send send) {
      return send.withKeys(bound.expressions(send.keys()));
    }
    return ((LimitOperator.GenericLimit) operator).bind(values);
  }

  Expression condition(Expression condition) {
    Expression bound = values.bind(condition);
    return bound instanceof Junction
        ? Junction.and(
            keepIf(Junction.conjuncts(bound), conjunct -> !conjunct.equals(Literal.TRUE)))
        : bound;
  }
}
