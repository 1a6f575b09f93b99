package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Mapping;
import java.util.ArrayList;
import java.util.List;

/** A theta join of any number of independent inputs; with the condition TRUE, their product. */
public final class InnerJoin extends LogicalNode {
  private final Expression condition;

  public InnerJoin(List<LogicalNode> inputs, Expression condition) {
    super(inputs);
    checkArgument(inputs.size() >= 2, "a join needs two inputs");
    this.condition = condition;
  }

  /** Joins the inputs, taking in those that are inner joins themselves. */
  public static LogicalNode of(List<LogicalNode> inputs, List<? extends Expression> conjuncts) {
    List<LogicalNode> flat = new ArrayList<>();
    List<Expression> all = new ArrayList<>();
    for (LogicalNode input : inputs) {
      if (input instanceof InnerJoin join && join.condition.isMovable()) {
        flat.addAll(join.inputs());
        all.add(join.condition);
      } else {
        flat.add(input);
      }
    }
    all.addAll(conjuncts);
    return flat.size() == 1 ? Filter.of(flat.get(0), all) : new InnerJoin(flat, Junction.and(all));
  }

  public Expression condition() {
    return condition;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new InnerJoin(newInputs, mapping.expression(condition));
  }

  @Override
  public List<Expression> expressions() {
    return ImmutableList.of(condition);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.innerJoin(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return List.of(condition);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    ImmutableSet.Builder<Column> all = ImmutableSet.builder();
    inputs().forEach(input -> all.addAll(input.columns()));
    return all.build();
  }
}
