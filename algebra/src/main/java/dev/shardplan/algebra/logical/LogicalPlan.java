package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;

/**
 * A whole query. Its rows are in order if, and only if, its root is a {@link Sort} with keys.
 *
 * @param outputs the columns of the result, from among the root's
 */
public record LogicalPlan(LogicalNode root, ImmutableList<Output> outputs) {
  public LogicalPlan {
    checkArgument(
        Iterables.all(outputs, output -> root.columns().contains(output.column())),
        "an output is not a column of the root");
  }

  /** A column of a result, and the name that it is shown under. */
  public record Output(String name, Column column) {}
}
