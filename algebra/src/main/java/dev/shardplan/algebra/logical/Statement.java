package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;

/** What can be planned: a query, or a change of what is stored. */
public sealed interface Statement permits LogicalPlan, Write, CreateTable {
  /** Each parameter, once for each type that it is used with. */
  ImmutableSet<Parameter> parameters();

  /**
   * This statement with values in place of its parameters, to be planned for just those.
   *
   * @throws InvalidQueryException if a value is missing, or does not fit its type
   */
  Statement bind(ParameterValues values);
}
