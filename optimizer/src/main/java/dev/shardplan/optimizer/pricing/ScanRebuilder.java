package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.planner.LeafPlanner;
import dev.shardplan.optimizer.planner.TableRead;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Rebuilds scans, with the shards and copies that the plan names. */
final class ScanRebuilder {
  private final Planning planning;
  private final Places places;
  private final List<TableRead> reads = new ArrayList<>();

  ScanRebuilder(Planning planning, Places places) {
    this.planning = planning;
    this.places = places;
  }

  /** Those of all scans so far. */
  List<TableRead> reads() {
    return reads;
  }

  Rebuilt rebuild(PhysicalNode node, Operator.Scan scan) {
    TableRead read = read(scan);
    reads.add(read);
    LogicalNode meaning = Filter.of(read.scan(), Junction.conjuncts(scan.filter()));
    Layout copies = places.onEach(node.machines());
    Planning confined = planning.confinedTo(copies);
    Candidates ways = new LeafPlanner(confined).scan(read, meaning, node.columns());
    planning.assumptions().addAll(confined.assumptions());
    Candidate way =
        ways.all().stream()
            .filter(other -> other.layout() == copies)
            .findFirst()
            .orElse(ways.all().get(0));
    Candidate given =
        new Candidate(
            way.operator(),
            List.of(),
            way.output(),
            places.on(node.machines(), way.distribution()),
            way.price());
    return new Rebuilt(meaning, ways.estimate(), given);
  }

  private TableRead read(Operator.Scan scan) {
    ClusterTable table = (ClusterTable) scan.table();
    Topology topology = planning.topology();
    Scan logical = new Scan(table, scan.alias(), scan.positions());
    if (table.placement().kind() == Placement.Kind.REPLICATED) {
      return new TableRead(logical, scan.filter(), topology.readings(table), 1);
    }
    int[] numbers = scan.shards().stream().mapToInt(Operator.ShardRead::shard).toArray();
    BitSet shards = new BitSet();
    Arrays.stream(numbers).forEach(shards::set);
    List<Machine> readers = places.machines(mapAll(scan.shards(), Operator.ShardRead::machine));
    return TableRead.of(
        logical,
        scan.filter(),
        shards.isEmpty()
            ? topology.readings(table, shards)
            : ImmutableList.of(topology.reading(table, numbers, readers)),
        shards);
  }
}
