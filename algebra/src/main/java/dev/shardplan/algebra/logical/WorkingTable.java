package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import java.util.List;

/** Within the step of a {@link Recursion}, the rows that the round before gave. */
public final class WorkingTable extends LogicalNode {
  /** How many rounds a recursion is expected to take, since no statistic tells. */
  public static final int EXPECTED_ROUNDS = 10;

  private final Recursion.Label label;
  private final ImmutableList<Column> outputs;

  /** It has a column for each of the recursion's, in their order. */
  public WorkingTable(Recursion.Label label, List<Column> outputs) {
    super(ImmutableList.of());
    this.label = label;
    this.outputs = ImmutableList.copyOf(outputs);
  }

  public Recursion.Label label() {
    return label;
  }

  public ImmutableList<Column> outputs() {
    return outputs;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new WorkingTable(label, mapping.columns(outputs));
  }

  @Override
  public List<Expression> expressions() {
    return ImmutableList.of();
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.workingTable(this);
  }

  @Override
  List<?> definition() {
    return List.of(label, outputs);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return ImmutableSet.copyOf(outputs);
  }
}
