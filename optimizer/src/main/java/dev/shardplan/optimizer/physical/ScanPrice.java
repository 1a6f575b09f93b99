package dev.shardplan.optimizer.physical;

import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Operations;
import dev.shardplan.cost.Spread;
import java.util.List;

/**
 * The price of reading so many rows and testing them.
 *
 * @param shareRead how much of what the plan names is left to read at run time
 */
public record ScanPrice(
    CostModel model, Spread load, double rows, double width, Operations filtering, double shareRead)
    implements Price {
  @Override
  public double seconds(List<Candidate> inputs, Output output, Meter meter) {
    return model.scan(load, rows, width, meter) + filtering.price(model, load, rows, meter);
  }

  /** The scan, if it reads only a share of its rows, and its busiest machine a share of its own. */
  public static Candidate skipping(Candidate scan, double ofAll, double ofBusiest) {
    ScanPrice all = (ScanPrice) scan.price();
    return new Candidate(
        scan.operator(),
        scan.inputs(),
        scan.output().withRows(Math.max(1, scan.output().rows() * ofAll)),
        scan.distribution(),
        scan.load(),
        scan.origin(),
        new ScanPrice(
            all.model,
            all.load,
            all.rows * ofBusiest,
            all.width,
            all.filtering,
            all.shareRead * ofAll));
  }

  /** Less than 1 only for a scan that skips shards or partitions at run time. */
  public static double shareReadBy(Candidate node) {
    return node.price() instanceof ScanPrice scan ? scan.shareRead : 1;
  }
}
