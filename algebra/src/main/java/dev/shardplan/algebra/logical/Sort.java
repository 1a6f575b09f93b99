package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.SortKey;
import java.util.List;

/**
 * Sort and limit: the rows in the order of the keys, from an offset, up to a limit. Below the root
 * of a plan the order only decides which rows pass.
 */
public final class Sort extends LogicalNode {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  private final ImmutableList<SortKey> keys;
  private final long offset;
  private final long limit;

  public Sort(LogicalNode input, List<SortKey> keys, long offset, long limit) {
    super(ImmutableList.of(input));
    if (offset < 0 || limit < 0) {
      throw new InvalidQueryException("a limit or an offset cannot be negative");
    }
    this.keys = ImmutableList.copyOf(keys);
    this.offset = offset;
    this.limit = limit;
  }

  public ImmutableList<SortKey> keys() {
    return keys;
  }

  public long offset() {
    return offset;
  }

  public long limit() {
    return limit;
  }

  /** How many of the first rows are needed, those skipped included. */
  public long end() {
    return LongMath.saturatedAdd(offset, limit);
  }

  public boolean dropsRows() {
    return offset > 0 || limit != NO_LIMIT;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Sort(newInputs.get(0), mapping.order(keys), offset, limit);
  }

  @Override
  public List<Column> expressions() {
    return SortKey.columnsOf(keys);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.sort(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return List.of(keys, offset, limit);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return input().columns();
  }
}
