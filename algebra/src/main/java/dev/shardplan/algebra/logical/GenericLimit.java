package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.SortKey;
import java.util.List;

/**
 * A {@link Sort} whose limit or offset has parameters, and which it becomes once they are bound.
 */
public final class GenericLimit extends LogicalNode {
  private final ImmutableList<SortKey> keys;
  private final Slice slice;

  public GenericLimit(LogicalNode input, List<SortKey> keys, Slice slice) {
    super(ImmutableList.of(input));
    this.keys = ImmutableList.copyOf(keys);
    this.slice = slice;
  }

  public ImmutableList<SortKey> keys() {
    return keys;
  }

  public Slice slice() {
    return slice;
  }

  /** The sort that this is priced as. It promises nothing. */
  public Sort assumed() {
    return new Sort(input(), keys, slice.assumedOffset(), slice.assumedLimit());
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new GenericLimit(newInputs.get(0), mapping.order(keys), slice);
  }

  @Override
  public List<Expression> expressions() {
    return concat(SortKey.columnsOf(keys), List.of(slice.offset(), slice.limit()));
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.genericLimit(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return List.of(keys, slice);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return input().columns();
  }
}
