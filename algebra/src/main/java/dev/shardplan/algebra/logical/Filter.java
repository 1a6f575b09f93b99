package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import java.util.Collection;
import java.util.List;

/** Selection: the rows on which a condition is TRUE. Each conjunct guards those after it. */
public final class Filter extends LogicalNode {
  private final Expression condition;

  public Filter(LogicalNode input, Expression condition) {
    super(ImmutableList.of(input));
    this.condition = condition;
  }

  /** The input under the conjuncts, in one filter with any that it already ends in. */
  public static LogicalNode of(LogicalNode input, Collection<? extends Expression> conjuncts) {
    if (conjuncts.isEmpty()) {
      return input;
    }
    if (input instanceof Filter filter) {
      return of(filter.input(), concat(Junction.conjuncts(filter.condition), conjuncts));
    }
    Expression condition = Junction.and(conjuncts);
    return condition.equals(Literal.TRUE) ? input : new Filter(input, condition);
  }

  /** The input of a filter; any other operator is its own. */
  public static LogicalNode inputOf(LogicalNode node) {
    return node instanceof Filter ? node.input() : node;
  }

  /** The condition of a filter, and TRUE for any other operator. */
  public static Expression conditionOf(LogicalNode node) {
    return node instanceof Filter filter ? filter.condition : Literal.TRUE;
  }

  public Expression condition() {
    return condition;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Filter(newInputs.get(0), mapping.expression(condition));
  }

  @Override
  public List<Expression> expressions() {
    return ImmutableList.of(condition);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.filter(this);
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
    return input().columns();
  }
}
