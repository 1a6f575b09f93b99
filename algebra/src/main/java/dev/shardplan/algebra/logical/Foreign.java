package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.Typing;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A {@link ForeignOperator} on its inputs. It promises nothing of the rows that it gives. */
public final class Foreign extends LogicalNode {
  private final ForeignOperator operator;
  private final ImmutableList<Column> keys;
  private final ImmutableList<Column> arguments;
  private final ImmutableList<Column> results;

  /**
   * Only an operator on all rows can have no input or several, and only one on groups has keys.
   *
   * @param arguments the inputs' columns that it reads, beside the keys
   * @param results the new columns that it gives
   */
  public Foreign(
      ForeignOperator operator,
      List<LogicalNode> inputs,
      List<Column> keys,
      List<Column> arguments,
      List<Column> results) {
    super(inputs);
    checkArgument(
        operator.scope() == ForeignOperator.Scope.ALL || inputs.size() == 1,
        "%s needs one input",
        operator.name());
    checkArgument(
        (operator.scope() == ForeignOperator.Scope.GROUP) != keys.isEmpty(),
        "%s has keys if, and only if, it works on groups",
        operator.name());
    Set<Column> seen = new HashSet<>();
    inputs.forEach(
        input ->
            checkArgument(
                Iterables.all(input.columns(), seen::add),
                "two inputs of %s have the same columns; read one through a CteReference",
                operator.name()));
    checkArgument(
        Iterables.all(results, seen::add),
        "each result of %s must be a new column",
        operator.name());
    keys.forEach(key -> Typing.checkEquality(key, "group by"));
    this.operator = operator;
    this.keys = ImmutableList.copyOf(keys);
    this.arguments = ImmutableList.copyOf(arguments);
    this.results = ImmutableList.copyOf(results);
  }

  public ForeignOperator operator() {
    return operator;
  }

  public ImmutableList<Column> keys() {
    return keys;
  }

  public ImmutableList<Column> arguments() {
    return arguments;
  }

  public ImmutableList<Column> results() {
    return results;
  }

  public boolean isPerRow() {
    return operator.scope() == ForeignOperator.Scope.ROW;
  }

  @Override
  public boolean isVolatile() {
    return !operator.isDeterministic();
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Foreign(
        operator,
        newInputs,
        mapping.columns(keys),
        mapping.columns(arguments),
        mapping.columns(results));
  }

  @Override
  public List<Column> expressions() {
    return concat(keys, arguments);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.foreign(this);
  }

  @Override
  List<?> definition() {
    return List.of(operator, keys, arguments, results);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return isPerRow() ? inputColumnsAnd(results) : ImmutableSet.copyOf(concat(keys, results));
  }
}
