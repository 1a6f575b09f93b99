package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Machine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A send: the only operator that moves a row to another machine. */
final class Exchange {
  private final Operator.Send send;
  private final @Nullable ClusterTable table;
  private final Layout input;
  private final int[] targets;
  private final UnaryOperator<@Nullable Object[]> narrow;
  private final Meter.Gauge gauge;

  Exchange(Operator.Send send, PhysicalNode node, Cluster cluster, Machines machines, Meter meter) {
    this.table = send.table() == null ? null : ShardReads.own(send.table(), cluster);
    this.send = send;
    this.input = Layout.of(node.input());
    this.targets = machines.numbers(send.targets());
    this.narrow = input.narrowingTo(node.columns());
    this.gauge = meter.gaugeOf(node);
  }

  /** The rows as they arrive at their targets. */
  Stream<Row> deliver(Stream<Row> rows) {
    return switch (send.routing()) {
      case GATHER, BROADCAST -> route(rows, values -> targets);
      case ORDERED_GATHER -> route(merged(rows), values -> targets);
      case HASH -> route(rows, table == null ? hashing() : toShardsOf(table));
    };
  }

  private Function<@Nullable Object[], int[]> hashing() {
    UnaryOperator<@Nullable Object[]> key = input.computing(send.keys());
    Operator.HeavyKeys heavy = send.heavy();
    Set<Optional<Object>> heavyValues =
        heavy == null
            ? Set.of()
            : Set.copyOf(
                mapAll(
                    heavy.values(),
                    literal -> Optional.ofNullable(literal.value()).map(Values::key)));
    int[] machines = Arrays.stream(targets).distinct().toArray();
    Iterator<Integer> inTurn = Iterables.cycle(Ints.asList(targets)).iterator();
    return values -> {
      @Nullable Object[] own = key.apply(values);
      if (heavy != null && heavyValues.contains(Optional.ofNullable(own[0]).map(Values::key))) {
        return heavy.replicated() ? machines : new int[] {inTurn.next()};
      }
      return new int[] {targets[RowHash.bucket(Arrays.asList(own), targets.length)]};
    };
  }

  private Function<@Nullable Object[], int[]> toShardsOf(ClusterTable sharded) {
    if (!send.toCopies() && targets.length != sharded.shardCount()) {
      throw new InvalidPlanException(
          "table " + sharded.name() + " has other shards than the plan was made for");
    }
    UnaryOperator<@Nullable Object[]> key = input.computing(send.keys());
    int[][] machines = new int[sharded.shardCount()][];
    Arrays.setAll(
        machines,
        shard ->
            send.toCopies()
                ? sharded.placement().shards().get(shard).copies().stream()
                    .mapToInt(Machine::index)
                    .filter(copy -> Ints.contains(targets, copy))
                    .toArray()
                : new int[] {targets[shard]});
    return values -> machines[sharded.shardOf(Arrays.asList(key.apply(values)))];
  }

  private Stream<Row> route(Stream<Row> rows, Function<@Nullable Object[], int[]> targetsOf) {
    return rows.mapMulti(
        (row, out) -> {
          Row sent = row.with(narrow.apply(row.values()));
          long bytes = gauge.count(sent);
          for (int target : targetsOf.apply(row.values())) {
            gauge.transfer(row.machine(), target, bytes);
            out.accept(sent.on(target));
          }
        });
  }

  /** Merges and never sorts, so that a sender's missing sort shows in the result. */
  private Stream<Row> merged(Stream<Row> rows) {
    PerMachine<List<Row>> senders = new PerMachine<>(ArrayList::new);
    RowStreams.drain(rows, row -> senders.on(row.machine()).add(row));
    return Streams.stream(
        Iterables.mergeSorted(
            mapAll(senders.machines(), senders::on),
            Comparator.comparing(Row::values, input.order(send.order()))));
  }
}
