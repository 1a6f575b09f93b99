package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import java.util.List;

/**
 * The input's rows as they are. No rule moves a filter, a join or a grouping across it, though a
 * runtime filter may pass.
 */
public final class Barrier extends LogicalNode {
  public Barrier(LogicalNode input) {
    super(ImmutableList.of(input));
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Barrier(newInputs.get(0));
  }

  @Override
  public List<Expression> expressions() {
    return ImmutableList.of();
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.barrier(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return List.of();
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return input().columns();
  }
}
