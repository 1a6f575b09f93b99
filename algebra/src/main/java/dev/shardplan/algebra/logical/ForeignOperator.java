package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.ForeignTrait;

/**
 * An operator of the engine that runs the plan. The optimizer knows only what is stated here: it
 * moves rows and filters around the operator, and never runs it.
 *
 * @param handle the engine's own object, which comes back in the plan
 * @param growth the rows that it is expected to give for each row that it gets or, if it has no
 *     input, in all
 * @param operations its work on each row that it gets or gives, whichever are more, where one
 *     comparison is about 3
 */
public record ForeignOperator(
    String name,
    Object handle,
    Scope scope,
    ImmutableSet<ForeignTrait> traits,
    double growth,
    int operations) {
  /** Which rows it must see together. */
  public enum Scope {
    /**
     * Each row that it gives is one row of its input, with more columns: an unnest, or a filter.
     */
    ROW,
    /** Each row that it gives has the keys of one group, and depends on that group's rows alone. */
    GROUP,
    /** It needs all rows of its inputs on one machine, and gives only columns of its own. */
    ALL
  }

  public ForeignOperator {
    checkArgument(
        growth >= 0 && operations >= 0, "the growth and the operations cannot be negative");
  }

  /** One that is expected to give a row for a row, at the price of a few comparisons. */
  public ForeignOperator(String name, Object handle, Scope scope, ForeignTrait... traits) {
    this(name, handle, scope, ImmutableSet.copyOf(traits), 1, 10);
  }

  public boolean isDeterministic() {
    return traits.contains(ForeignTrait.DETERMINISTIC);
  }

  public ForeignOperator expecting(double otherGrowth, int otherOperations) {
    return new ForeignOperator(name, handle, scope, traits, otherGrowth, otherOperations);
  }

  /** The error of whoever would have to run the operator, or to write it down. */
  public UnsupportedQueryException refusal() {
    return new UnsupportedQueryException(
        "outside the engine that owns it, the foreign operator " + name);
  }
}
