package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.TableCall;
import java.util.List;

/** Each row of the input, once beside each row that a table function gives for it. */
public final class Generate extends LogicalNode {
  private final TableCall call;

  public Generate(LogicalNode input, TableCall call) {
    super(ImmutableList.of(input));
    this.call = call;
  }

  public TableCall call() {
    return call;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Generate(newInputs.get(0), call.map(mapping));
  }

  @Override
  public List<Expression> expressions() {
    return call.arguments();
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.generate(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return List.of(call);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return inputColumnsAnd(call.results());
  }
}
