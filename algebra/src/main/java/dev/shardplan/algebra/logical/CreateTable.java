package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;

/** A CREATE TABLE AS. The query's outputs are the columns of the new table. */
public record CreateTable(String name, LogicalPlan query, Destination destination)
    implements Statement {
  @Override
  public ImmutableSet<Parameter> parameters() {
    return query.parameters();
  }

  @Override
  public CreateTable bind(ParameterValues values) {
    return new CreateTable(name, query.bind(values), destination);
  }
}
