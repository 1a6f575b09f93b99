package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Snapshots;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that one run reads from. Each is released after its last read, since a table may
 * have more shards than a server has connections.
 */
final class SourceReads {
  /** Shards that are asked at once. Each takes a connection, perhaps to the same server. */
  private static final int MOST_AT_ONCE = 16;

  private final Snapshots snapshots;

  /** For each snapshot's key, the reads of a shard by a machine that are still to come. */
  private final Multiset<Object> expected = HashMultiset.create();

  /** For snapshots that outlast the run, and so are never released by it. */
  SourceReads(Snapshots snapshots) {
    this.snapshots = snapshots;
  }

  static SourceReads of(Plan plan, Cluster cluster, Machines machines, Snapshots snapshots) {
    SourceReads reads = new SourceReads(snapshots);
    List<PhysicalNode> nodes = plan.nodes();
    if (Iterables.any(nodes, node -> node.operator() instanceof LoopOperator.Loop)) {
      // Nobody knows which round reads last.
      return reads;
    }

    for (PhysicalNode node : nodes) {
      if (node.operator() instanceof Operator.Scan scan) {
        reads.expect(new ShardReads(scan, cluster, machines));
      }
    }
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

  /** The rows of all requests. Those of one snapshot are made one after another, in their order. */
  Stream<Row> rows(List<SourceRequest> requests) {
    Deque<SourceRequest> waiting = new ArrayDeque<>(requests);
    Iterator<List<SourceRequest>> waves =
        new AbstractIterator<>() {
          @Override
          protected @Nullable List<SourceRequest> computeNext() {
            return waiting.isEmpty() ? endOfData() : nextWave(waiting);
          }
        };
    return RowStreams.inTurn(
        () -> waves, wave -> ConcurrentOpening.rows(mapAll(wave, this::opener)));
  }

  private static List<SourceRequest> nextWave(Deque<SourceRequest> waiting) {
    if (!waiting.element().opensConcurrently()) {
      return List.of(waiting.remove());
    }
    List<SourceRequest> wave = new ArrayList<>();
    Set<Object> busy = new HashSet<>();
    for (Iterator<SourceRequest> rest = waiting.iterator();
        rest.hasNext() && wave.size() < MOST_AT_ONCE; ) {
      SourceRequest request = rest.next();
      if (busy.add(request.source().snapshotKey()) && request.opensConcurrently()) {
        wave.add(request);
        rest.remove();
      }
    }
    return wave;
  }

  private Supplier<Stream<Row>> opener(SourceRequest request) {
    Snapshots own =
        snapshots.forScan(request.isBrief(), areLast(request.source(), request.reads()));
    return () -> request.open().apply(own).onClose(() -> ended(request.source(), request.reads()));
  }

  private boolean areLast(ScannableTable source, int reads) {
    return reads > 0 && expected.count(source.snapshotKey()) == reads;
  }

  /** Notes that so many of the expected reads of a source have ended. */
  void ended(ScannableTable source, int reads) {
    if (areLast(source, reads)) {
      snapshots.release(source.snapshotKey());
    }
    expected.remove(source.snapshotKey(), reads);
  }
}
