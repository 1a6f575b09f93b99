package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;

/**
 * A whole query. Its rows are in order if, and only if, its root is a {@link Sort} or a {@link
 * GenericLimit} with keys.
 *
 * @param outputs the columns of the result, from among the root's
 */
public record LogicalPlan(LogicalNode root, ImmutableList<Output> outputs) implements Statement {
  public LogicalPlan {
    checkArgument(
        Iterables.all(outputs, output -> root.columns().contains(output.column())),
        "an output is not a column of the root");
  }

  @Override
  public ImmutableSet<Parameter> parameters() {
    return ParameterValues.withoutClock(unbound());
  }

  /**
   * This query for one run that starts now, if it reads the clock and has no parameters. One with
   * parameters reads the clock when those are bound.
   */
  public LogicalPlan started() {
    ImmutableSet<Parameter> unbound = unbound();
    return !unbound.isEmpty() && Iterables.all(unbound, Parameter::isClock)
        ? bind(ParameterValues.inOrder())
        : this;
  }

  private ImmutableSet<Parameter> unbound() {
    return ParameterValues.wantedBy(
        Iterables.concat(mapAll(Subplans.nodes(root), LogicalNode::expressions)));
  }

  @Override
  public LogicalPlan bind(ParameterValues given) {
    ParameterValues values = given.started();
    Mapping bound = Mapping.ofExpressions(values::bind);
    return new LogicalPlan(
        Subplans.rewrite(
            root,
            node ->
                node instanceof GenericLimit limit
                    ? limit.slice().bind(values).of(node.input(), limit.keys())
                    : Iterables.any(node.expressions(), Expression::hasParameters)
                        ? node.rebuild(node.inputs(), bound)
                        : node),
        outputs);
  }

  /** A column of a result, and the name that it is shown under. */
  public record Output(String name, Column column) {}
}
