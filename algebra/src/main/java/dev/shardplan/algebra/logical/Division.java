package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.Typing;
import java.util.List;

/**
 * The distinct values of the quotient columns that the dividend pairs with every row of the
 * divisor. As in the set operations, NULLs are equal.
 */
public final class Division extends LogicalNode {
  private final ImmutableList<Column> quotient;
  private final ImmutableList<Column> dividendKeys;
  private final ImmutableList<Column> divisorKeys;

  public Division(
      LogicalNode dividend,
      LogicalNode divisor,
      List<Column> quotient,
      List<Column> dividendKeys,
      List<Column> divisorKeys) {
    super(ImmutableList.of(dividend, divisor));
    concat(quotient, dividendKeys).forEach(key -> Typing.checkEquality(key, "match rows by"));
    this.quotient = ImmutableList.copyOf(quotient);
    this.dividendKeys = ImmutableList.copyOf(dividendKeys);
    this.divisorKeys = ImmutableList.copyOf(divisorKeys);
  }

  public LogicalNode dividend() {
    return inputs().get(0);
  }

  public LogicalNode divisor() {
    return inputs().get(1);
  }

  public ImmutableList<Column> quotient() {
    return quotient;
  }

  public ImmutableList<Column> dividendKeys() {
    return dividendKeys;
  }

  public ImmutableList<Column> divisorKeys() {
    return divisorKeys;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Division(
        newInputs.get(0),
        newInputs.get(1),
        mapping.columns(quotient),
        mapping.columns(dividendKeys),
        mapping.columns(divisorKeys));
  }

  @Override
  public List<Column> expressions() {
    return concat(quotient, concat(dividendKeys, divisorKeys));
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.division(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return List.of(dividend());
  }

  @Override
  List<?> definition() {
    return List.of(quotient, dividendKeys, divisorKeys);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return ImmutableSet.copyOf(quotient);
  }
}
