package dev.shardplan.cluster.adapter;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that applies the filters it can, and need not read columns that nobody wants. */
public interface FilterableTable extends ScannableTable {
  /**
   * Whether the source can apply this condition with exactly Shardplan's meaning; the executor
   * applies those that it leaves. Opens nothing. No condition is offered that is volatile or can
   * fail.
   *
   * @param positions the position in the table of each column that the condition reads
   */
  boolean takes(Expression condition, Map<Column, Integer> positions);

  /**
   * As {@link #scan()}, but gives only the rows that pass the request's filters. Rows are still as
   * wide as the table; what stands in a column that is not wanted is ignored.
   */
  Stream<@Nullable Object[]> scan(ScanRequest request);

  /** As {@link #scan(ScanRequest)}, from a query's {@linkplain #scan(Snapshots) snapshot}. */
  default Stream<@Nullable Object[]> scan(ScanRequest request, Snapshots snapshots) {
    return scan(request);
  }

  /** Up to so many of a request's rows, which are only checked: no answer is made of them. */
  default Stream<@Nullable Object[]> peek(ScanRequest request, int rows, Snapshots snapshots) {
    return scan(request, snapshots).limit(rows);
  }

  /**
   * Whether a scan may be opened on another thread, while scans of other {@linkplain #snapshotKey
   * snapshots} are. Its rows are still read on the query's thread.
   */
  default boolean opensConcurrently() {
    return false;
  }
}
