package dev.shardplan.embedded;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Snapshots;
import java.util.Map;

/**
 * The snapshots that one run reads from. Each is released after its last read, since a table may
 * have more shards than a server has connections.
 */
final class SourceReads {
  private final Snapshots snapshots;

  /** For each snapshot's key, the reads of a shard by a machine that are still to come. */
  private final Multiset<Object> expected = HashMultiset.create();

  /** For snapshots that outlast the run, and so are never released by it. */
  SourceReads(Snapshots snapshots) {
    this.snapshots = snapshots;
  }

  static SourceReads of(Plan plan, Cluster cluster, Machines machines, Snapshots snapshots) {
    SourceReads reads = new SourceReads(snapshots);
    plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .forEach(
            node -> {
              if (node.operator() instanceof Operator.Scan scan) {
                reads.expect(new ShardReads(scan, cluster, machines));
              }
            });
    return reads;
  }

  private void expect(ShardReads scan) {
    for (Map.Entry<Integer, Integer> shardAndReader : scan.readers().entries()) {
      scan.table()
          .sourceOf(shardAndReader.getKey())
          .map(Source::table)
          .ifPresent(table -> expected.add(table.snapshotKey()));
    }
  }

  Snapshots snapshots() {
    return snapshots;
  }

  /** Notes that so many of the expected reads of a source have ended. */
  void ended(ScannableTable source, int reads) {
    Object key = source.snapshotKey();
    if (expected.remove(key, reads) == reads) {
      snapshots.release(key);
    }
  }
}
