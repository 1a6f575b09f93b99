package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.BucketMap;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Candidate;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Leaves a query's rows at a {@link Destination}, perhaps as a new table. */
public final class DestinationDelivery implements Delivery {
  private final Destination destination;
  private final @Nullable String table;
  private final ImmutableList<Column> key;
  private final List<Machine> machines;

  /** The name is that of the new table, if there is one. */
  public DestinationDelivery(
      LogicalPlan query, Destination destination, @Nullable String table, Cluster cluster) {
    this.destination = destination;
    this.table = table;
    this.key = mapAll(destination.key(), name -> keyNamed(name, query));
    this.machines =
        destination.machines().isEmpty()
            ? keepIf(cluster.machines(), machine -> !cluster.down().contains(machine))
            : mapAll(destination.machines(), name -> liveMachine(name, cluster));
  }

  private static Column keyNamed(String name, LogicalPlan query) {
    List<LogicalPlan.Output> named =
        keepIf(query.outputs(), output -> Names.same(output.name(), name));
    if (named.isEmpty()) {
      throw new UnknownNameException(
          "output", name, mapAll(query.outputs(), LogicalPlan.Output::name));
    }
    Column column = named.get(0).column();
    if (Iterables.any(named, other -> other.column() != column)) {
      throw new InvalidQueryException("two outputs are named \"" + name + "\"");
    }
    if (!column.type().hasEquality()) {
      throw new TypeMismatchException(
          "cannot hash rows on " + name + ": " + column.type() + " values have no equality");
    }
    return column;
  }

  private static Machine liveMachine(String name, Cluster cluster) {
    Machine machine = Iterables.find(cluster.machines(), any -> Names.same(any.name(), name), null);
    if (machine == null) {
      throw new UnknownNameException("machine", name, mapAll(cluster.machines(), Machine::name));
    }
    if (cluster.down().contains(machine)) {
      throw new InvalidQueryException("the rows cannot arrive on " + name + ", which is down");
    }
    return machine;
  }

  @Override
  public List<Candidate> of(Candidate rows, PlanningContext planning) {
    Topology topology = planning.topology();
    List<Partitioning> targets =
        switch (destination.kind()) {
          case DISTRIBUTED -> List.of(rows.partitioning());
          case HASH -> List.of(topology.partitioning(BucketMap.hashed(machines)));
          case REPLICATED -> List.of(topology.partitioning(Spread.onEach(Set.copyOf(machines))));
          case SINGLE ->
              !destination.machines().isEmpty()
                  ? List.of(topology.single(machines.get(0)))
                  : rows.partitioning().isSingle()
                      ? List.of(rows.partitioning())
                      : planning.targets().gathers();
        };
    return mapAll(
        targets,
        target -> {
          boolean isThere =
              rows.partitioning() == target
                  && (key.isEmpty() || target.isSingle() || rows.distribution().hasKey(key));
          Candidate placed = isThere ? rows : planning.pricer().sent(rows, target, key);
          return planning.pricer().then(placed, store(target), placed.output());
        });
  }

  private Sink.Store store(Partitioning target) {
    return new Sink.Store(
        table,
        key,
        key.isEmpty() ? target.spread().names() : mapAll(machines, Machine::name),
        destination.kind() == Destination.Kind.REPLICATED);
  }
}
