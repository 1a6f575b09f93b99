package dev.shardplan.optimizer.physical;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.access.AccessPath;
import dev.shardplan.optimizer.access.AccessPaths;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The price of reading a table by one path, and testing its rows.
 *
 * @param paths the scan's other paths, if they are known
 * @param shareRead how much of what the plan names is left to read at run time
 */
public record ScanPrice(
    CostModel model,
    Spread load,
    @Nullable AccessPaths paths,
    AccessPath path,
    Filtering filtering,
    double shareRead)
    implements Price {
  /** A lookup is paid for by its join, which knows the number of keys. */
  @Override
  public double seconds(List<Candidate> inputs, Output output, Meter meter) {
    return isPerKey() ? 0 : secondsOf(path, load, meter);
  }

  private boolean isPerKey() {
    return path.index() != null && !path.index().lookupKeys().isEmpty() && shareRead == 1;
  }

  double secondsOf(AccessPath read, Spread on, Meter meter) {
    double ofTable = paths == null ? 1 : read.rows() / paths.passing(List.of()).rows();
    return read.seconds(model, on, meter)
        + filtering.seconds(model, on, read.rows(), ofTable, meter);
  }

  /** The scan, if it reads only a share of its rows, and its busiest machine a share of its own. */
  public static Candidate skipping(Candidate scan, double ofAll, double ofBusiest) {
    ScanPrice all = (ScanPrice) scan.price();
    return all.reading(all.path.scaled(ofBusiest, ofBusiest), ofAll, scan);
  }

  /** The same scan by another path, on which a share of its rows is left. */
  Candidate reading(AccessPath other, double share, Candidate scan) {
    return new Candidate(
        ((Operator.Scan) scan.operator()).withIndex(other.index()),
        scan.inputs(),
        share == 1
            ? scan.output()
            : scan.output().withRows(Math.max(1, scan.output().rows() * share)),
        scan.distribution(),
        scan.load(),
        scan.origin(),
        new ScanPrice(model, load, paths, other, filtering, shareRead * share));
  }

  /** The cheapest reading of a scan by one of some other paths; null if there is none. */
  static @Nullable Candidate cheapest(Candidate scan, List<AccessPath> others) {
    ScanPrice price = (ScanPrice) scan.price();
    return others.stream()
        .map(path -> price.reading(path, 1, scan))
        .min(Comparator.comparingDouble(Candidate::cost))
        .orElse(null);
  }

  /** Less than 1 only for a scan that skips shards, partitions or keys at run time. */
  public static double shareReadBy(Candidate node) {
    return node.price() instanceof ScanPrice scan ? scan.shareRead : 1;
  }

  /** Null unless the operator is a scan of a table with indexes. */
  public static @Nullable AccessPaths indexesOf(Candidate node) {
    return node.price() instanceof ScanPrice scan && scan.paths != null && scan.paths.hasIndexes()
        ? scan.paths
        : null;
  }
}
