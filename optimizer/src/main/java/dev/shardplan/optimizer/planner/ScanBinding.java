package dev.shardplan.optimizer.planner;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import java.util.Optional;

/** Makes a query read one cluster's own tables, with their statistics and placement. */
public final class ScanBinding {
  private ScanBinding() {}

  public static LogicalNode to(Cluster cluster, LogicalNode root) {
    return Subplans.rewrite(
        root, node -> node instanceof Scan scan ? onTableOf(cluster, scan) : node);
  }

  private static Scan onTableOf(Cluster cluster, Scan scan) {
    if (scan.table().belongsToCaller()
        && scan.table() instanceof ClusterTable objects
        && cluster.machines().contains(objects.placement().shards().get(0).primary())) {
      return scan;
    }
    ClusterTable own = own(scan.table(), cluster);
    return own == scan.table() ? scan : new Scan(own, scan.alias(), scan.positions());
  }

  /** The cluster's table of the same name, which must keep all that the query may rest on. */
  static ClusterTable own(Table table, Cluster cluster) {
    String name = table.name();
    ClusterTable own = cluster.table(name).orElse(null);
    if (own == null || !(table instanceof ClusterTable built) || built.belongsToCaller()) {
      throw new InvalidQueryException(
          "the table \"" + name + "\" is not of this optimizer's cluster");
    }
    Optional<String> difference =
        built == own ? Optional.empty() : built.definition().differenceFrom(own.definition());
    if (difference.isPresent()) {
      throw new InvalidQueryException(
          "the table \"%s\" differs in %s from the one that the query was built over; build the query again"
              .formatted(name, difference.get()));
    }
    return own;
  }
}
