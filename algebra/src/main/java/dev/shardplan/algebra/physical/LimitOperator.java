package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.GroupLimit.Ranking;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Slice;
import java.util.List;

/** The limits beside the plain one: by parameters, within groups, and over whole shards. */
public sealed interface LimitOperator extends Operator {
  /** The operator or, for a generic limit, what it {@linkplain GenericLimit#plain becomes}. */
  static Operator plainOf(Operator operator) {
    return operator instanceof GenericLimit generic ? generic.plain() : operator;
  }

  /**
   * In a generic plan, a sort or a limit whose counts have parameters.
   *
   * @param isFirstPhase whether it keeps the first rows by the keys, those of the offset included;
   *     if not, it skips and keeps rows as they come
   */
  record GenericLimit(ImmutableList<SortKey> keys, Slice slice, boolean isFirstPhase)
      implements LimitOperator {
    /** The sort or the limit that this is for these values. */
    public Operator bind(ParameterValues values) {
      return new GenericLimit(keys, slice.bind(values), isFirstPhase).plain();
    }

    /** What this becomes: with the assumed counts, for as long as its slice has parameters. */
    public Operator plain() {
      long end = LongMath.saturatedAdd(slice.assumedOffset(), slice.assumedLimit());
      return !isFirstPhase
          ? new Limit(slice.assumedOffset(), slice.assumedLimit())
          : keys.isEmpty() ? new Limit(0, end) : new Sort(keys, end);
    }

    @Override
    public List<Expression> expressions() {
      return concat(SortKey.columnsOf(keys), List.of(slice.offset(), slice.limit()));
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.genericLimit(this);
    }
  }

  /** Keeps those of its machine's rows whose rank in their partition is within the limit. */
  record GroupLimit(
      ImmutableList<Column> partition, ImmutableList<SortKey> order, Ranking ranking, long limit)
      implements LimitOperator {
    /** What it does to the rows of one machine. */
    public LogicalNode on(LogicalNode rows) {
      return new dev.shardplan.algebra.logical.GroupLimit(rows, partition, order, ranking, limit);
    }

    @Override
    public List<Column> expressions() {
      return concat(partition, SortKey.columnsOf(order));
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.groupLimit(this);
    }
  }

  /**
   * Gives the rows of its input, a scan of range shards. A machine reads its shards by their
   * numbers, and may stop at the end of any once it has given so many rows.
   */
  record FirstShards(long rows, boolean descending) implements LimitOperator {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.firstShards(this);
    }
  }
}
