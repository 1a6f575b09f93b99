package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Routing;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.TableFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Builds physical plans by hand, on machines {@code m-1} to {@code m-3}. */
final class Plans {
  static final ImmutableList<String> ALL = ImmutableList.of("m-1", "m-2", "m-3");
  static final ImmutableList<String> FIRST = ImmutableList.of("m-1");
  private static final Estimate NO_ESTIMATE = new Estimate(0, 0, 0, 0, 0, 0, 0);

  private final List<Fragment> fragments = new ArrayList<>();
  private final Cluster cluster;

  /** The tables are JSON with single quotes. */
  Plans(String tables, TableFactory... factories) {
    Adapters adapters = Adapters.builtIn();
    for (TableFactory factory : factories) {
      adapters = adapters.with(factory);
    }
    cluster =
        Cluster.parse(
            ("{'machines': [{'name': 'm', 'count': 3}], 'tables': [" + tables + "]}")
                .replace('\'', '"'),
            adapters);
  }

  Plans() {
    this("");
  }

  static List<Object> row(Object... values) {
    return Arrays.stream(values).map(value -> Literal.of(value).value()).toList();
  }

  static Expression call(String function, Expression... arguments) {
    Functions.Resolved resolved = Functions.standard().resolve(function, List.of(arguments));
    return new Call((ScalarFunction) resolved.function(), resolved.arguments());
  }

  static AggregateCall aggregate(String function, Expression... arguments) {
    Functions.Resolved resolved = Functions.standard().resolve(function, List.of(arguments));
    return AggregateCall.of((AggregateFunction) resolved.function(), resolved.arguments());
  }

  static ImmutableList<SortKey> ascending(Column column) {
    return ImmutableList.of(new SortKey(column, false, false));
  }

  static PhysicalNode node(
      Operator operator, List<Column> columns, List<String> machines, PhysicalNode... inputs) {
    return new PhysicalNode(
        operator,
        ImmutableList.copyOf(inputs),
        ImmutableList.copyOf(columns),
        ImmutableList.copyOf(machines),
        NO_ESTIMATE);
  }

  /** An operator with its input's columns and machines. */
  static PhysicalNode over(PhysicalNode input, Operator operator) {
    return node(operator, input.columns(), input.machines(), input);
  }

  static PhysicalNode group(PhysicalNode input, List<Column> keys, AggregateCall... calls) {
    return node(
        new Operator.Aggregate(
            Operator.Phase.COMPLETE, ImmutableList.copyOf(keys), ImmutableList.copyOf(calls)),
        concat(keys, mapAll(List.of(calls), AggregateCall::column)),
        input.machines(),
        input);
  }

  static PhysicalNode values(List<Column> columns, List<? extends List<?>> rows) {
    return node(
        new Operator.InlineRows(
            ImmutableList.copyOf(columns), mapAll(rows, row -> mapAll(row, Literal::of))),
        columns,
        FIRST);
  }

  /** All columns of each shard's first copy. */
  PhysicalNode scan(String name) {
    return scan(name, columns -> Literal.TRUE, UnaryOperator.identity());
  }

  PhysicalNode scan(
      String name, Function<List<Column>, Expression> filter, UnaryOperator<List<Column>> outputs) {
    ClusterTable table = cluster.table(name).orElseThrow();
    List<Column> columns =
        mapAll(table.columns(), column -> new Column(column.name(), column.type()));
    List<Placement.Shard> shards = table.placement().shards();
    List<Operator.ShardRead> reads = new ArrayList<>();
    for (int shard = 0; shard < shards.size(); shard++) {
      for (Machine copy : shards.get(shard).copies()) {
        if (table.placement().kind() == Placement.Kind.REPLICATED
            || copy == shards.get(shard).primary()) {
          reads.add(new Operator.ShardRead(shard, copy.name()));
        }
      }
    }
    return node(
        new Operator.Scan(
            table,
            name,
            Maps.toMap(columns, columns::indexOf),
            filter.apply(columns),
            ImmutableList.copyOf(reads)),
        outputs.apply(columns),
        reads.stream().map(Operator.ShardRead::machine).distinct().toList());
  }

  ClusterTable table(String name) {
    return cluster.table(name).orElseThrow();
  }

  int end(PhysicalNode root) {
    fragments.add(new Fragment(fragments.size(), root));
    return fragments.size() - 1;
  }

  PhysicalNode send(
      PhysicalNode input, Routing routing, ImmutableList<String> targets, List<Column> keys) {
    boolean merges = routing == Routing.ORDERED_GATHER;
    Operator.Send send =
        new Operator.Send(
            routing,
            targets,
            merges ? ImmutableList.of() : ImmutableList.copyOf(keys),
            merges ? ascending(keys.get(0)) : ImmutableList.of());
    return node(new Operator.Receive(end(over(input, send))), input.columns(), targets);
  }

  PhysicalNode gather(PhysicalNode input) {
    return send(input, Routing.GATHER, FIRST, List.of());
  }

  QueryResult run(PhysicalNode root) {
    return EmbeddedExecutor.forCluster(cluster)
        .run(
            new Plan(
                concat(fragments, List.of(new Fragment(fragments.size(), root))),
                mapAll(root.columns(), column -> new LogicalPlan.Output(column.name(), column)),
                NO_ESTIMATE,
                new Plan.Planning(0, true),
                ImmutableList.of()));
  }

  /** The rows of all of a node's machines. */
  List<List<Object>> rows(PhysicalNode node) {
    return run(gather(node)).rows();
  }
}
