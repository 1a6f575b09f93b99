package dev.shardplan.embedded;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Counts the rows and bytes of each operator and each link. */
final class Meter {
  /** Every row passes here, so this is also where an interrupt is noticed. */
  private static final int ROWS_BETWEEN_CHECKS = 1 << 12;

  private final Plan plan;
  private final Machines machines;
  private final Map<PhysicalNode, Gauge> gauges = new IdentityHashMap<>();
  private final PerMachine<PerMachine<Tally>> links =
      new PerMachine<>(() -> new PerMachine<>(Tally::new));

  private static final class Tally {
    long rows;
    long bytes;

    void add(long rowBytes) {
      rows++;
      bytes += rowBytes;
    }
  }

  /** The counts of one operator. */
  final class Gauge {
    private final RowWidth width;
    private final Tally output = new Tally();
    private long networkBytes;

    private Gauge(PhysicalNode node) {
      width = new RowWidth(node.columns());
    }

    /** Counts a row of the output, and tells its bytes. */
    @CanIgnoreReturnValue
    long count(Row row) {
      long bytes = width.of(row.values());
      output.add(bytes);
      if (output.rows % ROWS_BETWEEN_CHECKS == 1) {
        RowStreams.checkInterrupt();
      }
      return bytes;
    }

    void transfer(int from, int to, long bytes) {
      if (from != to) {
        networkBytes += bytes;
        links.on(from).on(to).add(bytes);
      }
    }
  }

  Meter(Plan plan, Machines machines) {
    this.plan = plan;
    this.machines = machines;
  }

  Gauge gaugeOf(PhysicalNode node) {
    return gauges.computeIfAbsent(node, Gauge::new);
  }

  Stream<Row> counting(PhysicalNode node, Stream<Row> rows) {
    return rows.peek(gaugeOf(node)::count);
  }

  long networkBytes() {
    return gauges.values().stream().mapToLong(gauge -> gauge.networkBytes).sum();
  }

  Profile profile(double seconds) {
    IdentityHashMap<PhysicalNode, Profile.Counts> operators = new IdentityHashMap<>();
    Set<PhysicalNode> replicated = Sets.newIdentityHashSet();
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        if (isReplicated(node, replicated)) {
          replicated.add(node);
        }
        Gauge gauge = gauges.get(node);
        if (gauge != null) {
          int copies = replicated.contains(node) ? Math.max(1, node.machines().size()) : 1;
          operators.put(
              node,
              new Profile.Counts(
                  gauge.output.rows / copies, gauge.output.bytes / copies, gauge.networkBytes));
        }
      }
    }
    ImmutableList.Builder<Profile.Traffic> traffic = ImmutableList.builder();
    for (int from : links.machines()) {
      for (int to : links.on(from).machines()) {
        Tally link = links.on(from).on(to);
        traffic.add(
            new Profile.Traffic(machines.nameOf(from), machines.nameOf(to), link.rows, link.bytes));
      }
    }
    return new Profile(seconds, operators, traffic.build());
  }

  /** Whether all of a node's machines have the same rows, given the earlier nodes that do. */
  private boolean isReplicated(PhysicalNode node, Set<PhysicalNode> replicated) {
    if (node.operator() instanceof Operator.Scan scan) {
      return scan.shards().stream().map(Operator.ShardRead::shard).distinct().count()
              * node.machines().size()
          == scan.shards().size();
    }
    if (node.operator() instanceof Operator.Receive receive) {
      return plan.fragments().get(receive.fragment()).root().operator()
              instanceof Operator.Send send
          && send.routing() == Operator.Routing.BROADCAST;
    }
    if (node.operator() instanceof Operator.TempScan scan) {
      return replicated.contains(plan.fragments().get(scan.fragment()).root());
    }
    return node.inputs().stream()
        .allMatch(
            input ->
                replicated.contains(input) && input.machines().size() == node.machines().size());
  }
}
