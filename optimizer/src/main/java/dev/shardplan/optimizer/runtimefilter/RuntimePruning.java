package dev.shardplan.optimizer.runtimefilter;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.ShardPruning;
import dev.shardplan.optimizer.access.AccessPaths;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Lookup;
import dev.shardplan.optimizer.physical.ScanPrice;
import java.util.List;
import java.util.Optional;

/**
 * What a scan saves when a runtime filter stands on it, and it reads only the shards and partitions
 * in which the collected keys can be, or looks those keys up in an index.
 *
 * <p>The keys are not known while planning. Each is taken to fall into any part. Range shards that
 * are read together are mostly neighbours, and so lie on different machines.
 */
public final class RuntimePruning {
  private RuntimePruning() {}

  /**
   * The comparison that a runtime filter makes, with its target on the left; none for a Bloom
   * filter.
   */
  public static Optional<Comparison> testOf(Operator.Join filter) {
    return filter.condition() instanceof Comparison test ? Optional.of(test) : Optional.empty();
  }

  /** A quick test of whether {@link #apply} could save anything. */
  static boolean mayPrune(Candidate node, Engine engine) {
    return node.operator() instanceof Operator.Scan scan
        && engine.has(Engine.Extra.RUNTIME_PRUNING)
        && scan.table() instanceof ClusterTable table
        && (table.partitionCount() > 1
            || (table.placement().locatesRows()
                && scan.shards().size() > node.spread().machines().size()));
  }

  static boolean mayLookUp(Candidate node) {
    AccessPaths paths = ScanPrice.indexesOf(node);
    return paths != null && paths.looksUp() && ScanPrice.shareReadBy(node) == 1;
  }

  /** As {@link #apply}, but free to choose an index. */
  static Candidate cheapest(
      Candidate node, Comparison test, double keys, double fraction, Engine engine) {
    Candidate cheapest = apply(node, test, keys, fraction, engine);
    if (mayLookUp(node) && test.isTransitiveEquality() && test.left() instanceof Column column) {
      for (Lookup lookup : Lookup.of(node, List.of(column))) {
        Candidate asked = lookup.belowFilter(keys, fraction);
        cheapest = asked.cost() < cheapest.cost() ? asked : cheapest;
      }
    }
    return cheapest;
  }

  static boolean isDividedBy(Candidate node, Column column) {
    Operator.Scan scan = (Operator.Scan) node.operator();
    return ((ClusterTable) scan.table()).isDividedBy(requireNonNull(scan.positions().get(column)));
  }

  /** Whether a scan's table has neither range shards nor partitions. */
  static boolean isOnlyHashed(Candidate scan) {
    ClusterTable table = (ClusterTable) ((Operator.Scan) scan.operator()).table();
    return table.placement().kind() == Placement.Kind.HASH && table.partitionCount() == 0;
  }

  /**
   * The operator as it runs below a test against so many keys, which a fraction of its rows pass.
   * That is the very operator unless it is a scan that skips something.
   */
  public static Candidate apply(
      Candidate node, Comparison test, double keys, double fraction, Engine engine) {
    Lookup lookup = Lookup.named(node);
    if (lookup != null) {
      return ((Operator.Scan) node.operator()).lookupKeys().contains(test.left())
          ? lookup.belowFilter(keys, fraction)
          : node;
    }
    if (!mayPrune(node, engine)) {
      return node;
    }
    Operator.Scan scan = (Operator.Scan) node.operator();
    ClusterTable table = (ClusterTable) scan.table();
    double ofAll =
        table
            .partitions()
            .divisionBy(test.left(), scan.positions(), scan.filter())
            .map(
                division ->
                    division.undivided()
                        + (1 - division.undivided()) * shareHit(division.groups(), keys, fraction))
            .orElse(1.0);
    double ofBusiest = ofAll;
    int shards = scan.shards().size();
    if (shards > 1 && ShardPruning.prunesBy(table, scan.positions(), test)) {
      double hit = shareHit(shards, keys, fraction);
      int machines = node.spread().machines().size();
      double perMachine = (double) shards / machines;
      // Hashed keys fall where they will, and some machine gets about so many more than its share.
      double surplus =
          table.placement().kind() == Placement.Kind.HASH
              ? Math.sqrt(perMachine * hit * (1 - hit) * Math.log(machines))
              : 0;
      ofAll = Math.min(ofAll, hit);
      ofBusiest = Math.min(ofBusiest, Math.ceil(hit * perMachine + surplus - 1e-9) / perMachine);
    }
    return ofBusiest < 1 ? ScanPrice.skipping(node, ofAll, ofBusiest) : node;
  }

  /** The share of some parts that hold any of the keys, which is no less than that of the rows. */
  private static double shareHit(int parts, double keys, double fraction) {
    return Math.max(fraction, 1 - Math.pow(1 - 1.0 / parts, keys));
  }
}
