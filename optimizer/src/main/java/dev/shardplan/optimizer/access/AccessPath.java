package dev.shardplan.optimizer.access;

import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Spread;
import org.jspecify.annotations.Nullable;

/**
 * One way to read a table, and its work in all shards together. The figures of a lookup are those
 * of one key.
 *
 * @param index null if all rows are read
 * @param searches the random reads that find the index's ranges
 * @param rows those that are read, and tested by the filter
 * @param fetchesRows whether each of them takes a random read of its own
 * @param ties how many rows the index leaves to be sorted at a time, for the scan's order
 */
public record AccessPath(
    @Nullable IndexRead index,
    double searches,
    double rows,
    double width,
    boolean fetchesRows,
    double ties) {
  public static AccessPath fullScan(double rows, double width) {
    return new AccessPath(null, 0, rows, width, false, 0);
  }

  /** This path with so many times the searches, and the rows. */
  public AccessPath scaled(double ofSearches, double ofRows) {
    return new AccessPath(index, searches * ofSearches, rows * ofRows, width, fetchesRows, ties);
  }

  public double seconds(CostModel model, Spread on, Meter meter) {
    double seeks = searches + (fetchesRows ? rows : 0);
    return model.scan(on, rows, width, meter)
        + (seeks > 0 ? model.seek(on, seeks, meter) : 0)
        + (ties > 1 ? model.sort(on, rows, width, ties, meter) : 0);
  }
}
