package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Groups the branches of a union apart, where the NULLs that one is padded with make an aggregate's
 * argument NULL. That branch then need not read the argument's other columns.
 *
 * <pre>
 * max(x || y) (a UNION ALL (y := NULL (b)))   max(m) ((m := max(x || y) (a)) UNION ALL (m := max(NULL) (b)))
 * </pre>
 */
final class AggregatePaddedBranches {
  private AggregatePaddedBranches() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    return node.inputs().size() == 1 && node.input() instanceof SetOperation
        ? AggregateBeforeUnion.apply(node, context, AggregatePaddedBranches::withoutNullArguments)
        : node;
  }

  private static LogicalNode withoutNullArguments(LogicalNode node) {
    Set<Column> padded =
        ImmutableSet.copyOf(
            mapAll(
                keepIf(
                    Project.assignmentsOf(node.input()),
                    assignment ->
                        assignment.value() instanceof Literal constant && constant.isNull()),
                Assignment::column));
    Predicate<Expression> isLost =
        argument ->
            !argument.readsOnly(padded)
                && !argument.isVolatile()
                && NullAnalysis.isNull(argument, padded);
    return padded.isEmpty()
            || !Iterables.any(
                node.expressions(),
                argument -> !(argument instanceof Column) && isLost.test(argument))
        ? node
        : node.rebuild(
            node.inputs(),
            Mapping.ofExpressions(
                argument -> isLost.test(argument) ? new Literal(null, argument.type()) : argument));
  }
}
