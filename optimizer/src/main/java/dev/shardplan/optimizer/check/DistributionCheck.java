package dev.shardplan.optimizer.check;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.ShardPruning;
import dev.shardplan.optimizer.access.AccessPaths;
import dev.shardplan.optimizer.distribution.BucketMap;
import dev.shardplan.optimizer.distribution.OrderedShards;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out where each operator's rows lie, and checks that this is where its reader needs them.
 */
public final class DistributionCheck {
  /** Some buckets, and for each part of their key the expressions that hold it. */
  private record Key(FilledBuckets buckets, List<? extends Set<Expression>> parts) {
    Key map(UnaryOperator<Set<Expression>> change) {
      return new Key(buckets, mapAll(parts, change));
    }
  }

  /** Rows that are on each machine in full, or else are partitioned on each of the keys. */
  private record Rows(
      boolean isOnEach, List<Key> keys, List<SortKey> order, Operator.@Nullable HeavyKeys heavy) {
    Rows(boolean isOnEach, List<Key> keys, List<SortKey> order) {
      this(isOnEach, keys, order, null);
    }

    Rows withKeys(List<Key> others) {
      return new Rows(isOnEach, others, List.of());
    }
  }

  private final Plan plan;
  private final Cluster cluster;
  private final Engine engine;
  private final Map<String, Machine> machines;
  private final List<Rows> fragments = new ArrayList<>();
  private final ListMultimap<Recursion.Label, LoopOperator.WorkingScan> workingScans =
      ArrayListMultimap.create();

  /** The equalities that the inner joins and projections seen so far establish. */
  private final MutableGraph<Expression> equal =
      GraphBuilder.undirected().allowsSelfLoops(true).build();

  private DistributionCheck(Plan plan, Cluster cluster) {
    this.plan = plan;
    this.cluster = cluster;
    this.engine = cluster.engine();
    this.machines = Maps.uniqueIndex(cluster.machines(), Machine::name);
  }

  public static void check(Plan plan, Cluster cluster) {
    DistributionCheck check = new DistributionCheck(plan, cluster);
    for (Fragment fragment : plan.fragments()) {
      Map<PhysicalNode, Rows> known = new IdentityHashMap<>();
      for (PhysicalNode node : fragment.nodes()) {
        known.put(
            node,
            check.rows(
                new Rules(fragment, node),
                mapAll(node.inputs(), input -> requireNonNull(known.get(input)))));
      }
      check.fragments.add(requireNonNull(known.get(fragment.root())));
    }
  }

  private Rows rows(Rules rules, List<Rows> inputs) {
    PhysicalNode node = rules.node();
    Operator operator = node.operator();
    rules.require(
        !node.machines().isEmpty() && machines.keySet().containsAll(node.machines()),
        "it runs on a machine that the cluster lacks");

    boolean isSingle = node.machines().size() == 1;
    rules.require(
        operator instanceof Operator.Join || inputs.stream().allMatch(input -> input.heavy == null),
        "only a join can read rows with spread or replicated heavy keys");
    Rows rows;
    if (operator instanceof Operator.Scan scan) {
      rows = scan(rules, scan);
    } else if (operator instanceof Operator.InlineRows) {
      rows = new Rows(true, List.of(), List.of());
    } else if (operator instanceof Operator.Receive receive) {
      rows = receive((Operator.Send) plan.fragments().get(receive.fragment()).root().operator());
    } else if (operator instanceof Operator.TempScan scan) {
      rows = renamed(fragments.get(scan.fragment()), scan.sources(), scan.outputs());
    } else if (operator instanceof Operator.Join join) {
      rows = join(rules, join, inputs.get(0), inputs.get(1));
    } else if (operator instanceof LoopOperator.WorkingScan scan) {
      workingScans.put(scan.label(), scan);
      rows = receive(scan.asSend());
    } else if (operator instanceof LoopOperator.Loop loop) {
      rows = loop(rules, loop, inputs);
    } else if (operator instanceof Sink.Write write) {
      WriteCheck.check(rules, write, plan, cluster, hasKey(inputs.get(0)));
      rows = inputs.get(0);
    } else if (operator instanceof Sink.Store store) {
      rows = store(rules, store, inputs.get(0));
    } else if (operator instanceof Operator.Union union) {
      rows = union(rules, union, inputs);
    } else if (operator instanceof CallOperator.Foreign foreign && inputs.size() != 1) {
      rules.require(
          isSingle, "%s needs all its rows on one machine".formatted(foreign.operator().name()));
      rows = new Rows(true, List.of(), List.of());
    } else {
      rows = unary(rules, inputs.get(0));
    }
    if (!operator.sortedBy().isEmpty()) {
      if (!inputs.isEmpty()) {
        OrderCheck.check(rules, mapAll(inputs, Rows::order));
      }
      rows = new Rows(rows.isOnEach, rows.keys, operator.sortedBy());
    }
    rules.require(
        isSingle
            || !rows.isOnEach
            || operator.expressions().stream().noneMatch(Expression::isVolatile),
        "a volatile call would make the copies of a row differ");
    return isSingle ? new Rows(true, List.of(), rows.order) : rows;
  }

  private Rows scan(Rules rules, Operator.Scan scan) {
    Placement placement = ((ClusterTable) scan.table()).placement();
    IndexRead index = scan.index();
    rules.require(
        index == null || AccessPaths.find((ClusterTable) scan.table(), index) != null,
        "it reads an index that the table lacks");
    Machine[] readers =
        mapAll(placement.shards(), Placement.Shard::primary).toArray(new Machine[0]);
    List<Set<Machine>> copies = mapAll(placement.shards(), shard -> new HashSet<>(shard.copies()));
    BitSet read = new BitSet();
    for (Operator.ShardRead shard : scan.shards()) {
      Machine machine = machines.get(shard.machine());
      rules.require(
          shard.shard() < readers.length && copies.get(shard.shard()).contains(machine),
          "a shard is read where it has no copy");

      readers[shard.shard()] = machine;
      read.set(shard.shard());
    }
    if (placement.kind() == Placement.Kind.REPLICATED) {
      rules.require(
          mapAll(scan.shards(), Operator.ShardRead::machine).equals(rules.node().machines()),
          "each machine reads its own copy of a replicated table");
      return new Rows(true, List.of(), List.of());
    }
    BitSet needed =
        ShardPruning.shards((ClusterTable) scan.table(), scan.positions(), scan.filter());
    rules.require(read.cardinality() == scan.shards().size(), "a shard is read twice");
    rules.require(
        needed == null ? read.cardinality() == readers.length : needed.stream().allMatch(read::get),
        "a shard that can have rows is not read");
    List<Set<Expression>> parts =
        mapAll(
            placement.columns(),
            position -> Set.copyOf(Maps.filterValues(scan.positions(), position::equals).keySet()));
    return new Rows(
        false,
        parts.isEmpty()
            ? List.of()
            : List.of(
                new Key(
                    new FilledBuckets(
                        BucketMap.of((ClusterTable) scan.table(), Arrays.asList(readers)), read),
                    parts)),
        List.of());
  }

  private Rows receive(Operator.Send send) {
    List<Machine> targets = mapAll(send.targets(), machines::get);
    List<Key> keys =
        send.routing() == Operator.Routing.HASH && !send.toCopies()
            ? List.of(
                new Key(
                    FilledBuckets.all(
                        send.table() instanceof ClusterTable table
                            ? BucketMap.of(table, targets)
                            : BucketMap.hashed(targets)),
                    mapAll(send.keys(), Set::of)))
            : List.of();
    return new Rows(send.routing() == Operator.Routing.BROADCAST, keys, send.order(), send.heavy());
  }

  /** Says whether the rows lie in some buckets by some columns. */
  private BiPredicate<BucketMap, List<Column>> hasKey(Rows rows) {
    return (buckets, columns) ->
        Iterables.any(
            rows.keys,
            key ->
                key.buckets.meet(FilledBuckets.all(buckets))
                    && key.parts.size() == columns.size()
                    && IntStream.range(0, columns.size())
                        .allMatch(part -> holds(key.parts.get(part), columns.get(part))));
  }

  private Rows store(Rules rules, Sink.Store store, Rows rows) {
    rules.require(
        rules.node().machines().size() == 1
            || (rows.isOnEach == store.replicated()
                && (store.key().isEmpty()
                    || hasKey(rows)
                        .test(
                            BucketMap.hashed(mapAll(store.shards(), machines::get)), store.key()))),
        "its rows do not lie as it says");
    return rows;
  }

  private Rows renamed(Rows rows, List<? extends Expression> sources, List<Column> outputs) {
    return rows.withKeys(
        mapAll(rows.keys, key -> key.map(part -> renamed(part, sources, outputs))));
  }

  /** The outputs that hold a part of a key, and the expressions of outputs that compute it. */
  private Set<Expression> renamed(
      Set<Expression> part, List<? extends Expression> sources, List<Column> outputs) {
    Set<Expression> holders = new HashSet<>();
    for (int i = 0; i < outputs.size(); i++) {
      if (holds(part, sources.get(i))) {
        holders.add(outputs.get(i));
      }
    }
    for (Expression holder : part) {
      if (sources.containsAll(holder.columns())) {
        holders.add(
            holder.substitute(
                Maps.toMap(holder.columns(), column -> outputs.get(sources.indexOf(column)))));
      }
    }
    return holders;
  }

  private Rows union(Rules rules, Operator.Union union, List<Rows> inputs) {
    List<Key> shared = null;
    for (int i = 0; i < inputs.size(); i++) {
      rules.require(
          !inputs.get(i).isOnEach || rules.node().inputs().get(i).machines().size() == 1,
          "a replicated input would be counted once for each machine");
      List<Key> own = renamed(inputs.get(i), union.sources().get(i), union.outputs()).keys;
      shared =
          shared == null
              ? own
              : shared.stream()
                  .flatMap(
                      key ->
                          own.stream()
                              .filter(
                                  other ->
                                      other.buckets.meet(key.buckets)
                                          && other.parts.size() == key.parts.size())
                              .map(
                                  other ->
                                      new Key(
                                          key.buckets.with(other.buckets),
                                          IntStream.range(0, key.parts.size())
                                              .mapToObj(
                                                  part ->
                                                      Sets.intersection(
                                                              key.parts.get(part),
                                                              other.parts.get(part))
                                                          .immutableCopy())
                                              .toList())))
                  .distinct()
                  .toList();
    }
    return new Rows(false, Objects.requireNonNullElse(shared, List.of()), List.of());
  }

  /** Each round must leave its rows where the next looks for them, and equal rows must meet. */
  private Rows loop(Rules rules, LoopOperator.Loop loop, List<Rows> inputs) {
    Rows both = union(rules, loop.union(), inputs);
    boolean isSingle = rules.node().machines().size() == 1;
    for (LoopOperator.WorkingScan scan : workingScans.get(loop.label())) {
      Map<Column, Column> outputs =
          Maps.toMap(scan.keys(), key -> loop.union().outputs().get(scan.outputs().indexOf(key)));
      for (Key hashed : receive(scan.asSend()).keys) {
        Key wanted = hashed.map(part -> Set.copyOf(mapAll(part, key -> key.substitute(outputs))));
        rules.require(
            isSingle
                || both.keys.stream()
                    .anyMatch(
                        key ->
                            key.buckets.meet(wanted.buckets)
                                && key.parts.size() == wanted.parts.size()
                                && IntStream.range(0, key.parts.size())
                                    .allMatch(
                                        part ->
                                            key.parts
                                                .get(part)
                                                .containsAll(wanted.parts.get(part)))),
            "its rows do not lie as its working table says");
      }
    }
    rules.require(
        isSingle
            || loop.all()
            || both.keys.stream().anyMatch(key -> key.parts.stream().noneMatch(Set::isEmpty)),
        "equal rows could be on different machines");
    return both;
  }

  private Rows join(Rules rules, Operator.Join join, Rows left, Rows right) {
    rules.require(
        right.isOnEach || engine.shuffleJoins(),
        "the cluster's engine needs the right input whole on each machine");
    boolean isCopied =
        right.isOnEach
            ? left.isOnEach || join.kind() != JoinKind.FULL
            : left.isOnEach && join.kind() == JoinKind.INNER;
    rules.require(
        isCopied
            || left.keys.stream()
                .anyMatch(one -> right.keys.stream().anyMatch(other -> meet(one, other, join))),
        "rows that match could be on different machines, or be kept more than once");
    boolean hasHeavyKeys = left.heavy != null || right.heavy != null;
    rules.require(
        !hasHeavyKeys
            || (!isCopied
                && join.keys().size() == 1
                && join.kind() != JoinKind.FULL
                && (covers(left, right, join)
                    || (join.kind() == JoinKind.INNER && covers(right, left, join)))),
        "each heavy key that one input spreads must be replicated by the other, whose rows the join does not preserve");
    List<Key> keys =
        hasHeavyKeys
            ? List.of()
            : join.kind() == JoinKind.FULL
                ? eitherKey(left, right, join)
                : join.kind() == JoinKind.INNER ? concat(left.keys, right.keys) : left.keys;
    if (join.kind() == JoinKind.INNER) {
      join.keys().forEach(key -> equal.putEdge(key.left(), key.right()));
    }
    return new Rows(left.isOnEach && right.isOnEach, keys, List.of());
  }

  /** A row of a full join lies by the key of whichever side it has. */
  private List<Key> eitherKey(Rows left, Rows right, Operator.Join join) {
    List<Key> keys = new ArrayList<>();
    for (Key one : left.keys) {
      for (Key other : keepIf(right.keys, partner -> meet(one, partner, join))) {
        keys.add(
            new Key(
                one.buckets.with(other.buckets),
                Streams.zip(one.parts.stream(), other.parts.stream(), this::coalesces).toList()));
      }
    }
    return keys;
  }

  private Set<Expression> coalesces(Set<Expression> left, Set<Expression> right) {
    Set<Expression> either = new HashSet<>();
    for (List<Expression> pair : Sets.cartesianProduct(holders(left), holders(right))) {
      pair.get(0)
          .type()
          .commonWith(pair.get(1).type())
          .ifPresent(
              type -> {
                either.add(new Coalesce(type, pair));
                either.add(new Coalesce(type, Lists.reverse(pair)));
              });
    }
    return either;
  }

  private Set<Expression> holders(Set<Expression> part) {
    Set<Expression> all = new HashSet<>(part);
    keepIf(part, equal.nodes()::contains)
        .forEach(known -> all.addAll(Graphs.reachableNodes(equal, known)));
    all.removeIf(holder -> !(holder instanceof Column));
    return all;
  }

  private static boolean covers(Rows spreading, Rows replicating, Operator.Join join) {
    if (spreading.heavy == null
        || spreading.heavy.replicated()
        || (replicating.heavy != null && !replicating.heavy.replicated())) {
      return false;
    }
    List<Literal> replicated = replicating.heavy == null ? List.of() : replicating.heavy.values();
    return spreading.heavy.values().stream()
        .allMatch(
            value ->
                replicated.contains(value) || (value.isNull() && !join.keys().get(0).nullsMatch()));
  }

  private boolean meet(Key left, Key right, Operator.Join join) {
    return left.buckets.meet(right.buckets)
        && left.parts.size() == right.parts.size()
        && IntStream.range(0, left.parts.size())
            .allMatch(
                part ->
                    join.keys().stream()
                        .anyMatch(
                            key ->
                                holds(left.parts.get(part), key.left())
                                    && holds(right.parts.get(part), key.right())));
  }

  private Rows unary(Rules rules, Rows input) {
    Operator operator = LimitOperator.plainOf(rules.node().operator());
    boolean isSingle = rules.node().machines().size() == 1;
    if (operator instanceof Operator.Project project) {
      project
          .assignments()
          .forEach(
              assignment -> {
                if (assignment.value() instanceof Column
                    || assignment.value() instanceof Coalesce) {
                  equal.putEdge(assignment.column(), assignment.value());
                }
              });
    }
    if (operator instanceof Operator.Sort sort
        && rules.node().input().operator() instanceof LimitOperator.FirstShards first) {
      rules.require(
          OrderedShards.follow(sort.keys(), (Operator.Scan) rules.node().input().input().operator())
              && first.descending() == sort.keys().get(0).descending()
              && first.rows() >= sort.limit(),
          "a shard that is skipped could have one of the first rows");
    } else {
      rules.require(
          !(rules.node().input().operator() instanceof LimitOperator.FirstShards),
          "only a sort can do without some shards");
    }
    if (operator instanceof LimitOperator.FirstShards
        || operator instanceof Operator.Project
        || operator instanceof Operator.Filter
        || operator instanceof CallOperator.Generate
        || operator instanceof LoopOperator.Materialize) {
      return input;
    }
    if (operator instanceof CallOperator.Foreign foreign && foreign.isPerRow()) {
      rules.require(
          isSingle || !input.isOnEach || foreign.operator().isDeterministic(),
          "it could make the copies of a row differ");
      return input.withKeys(input.keys);
    }
    rules.require(
        isSingle || !input.isOnEach, "a replicated input would be counted once for each machine");
    if (operator instanceof Operator.Send send) {

      rules.require(
          send.order().isEmpty() || OrderCheck.startsWith(input.order, send.order()),
          "an ordered gather needs each machine's rows in that order");
      rules.require(
          !(send.table() instanceof ClusterTable table)
              || (table.placement().locatesRows()
                  ? send.keys().size() == table.placement().columns().size()
                  : send.toCopies() && table.placement().columns().isEmpty()),
          "its keys do not say in which of the table's shards a row belongs");
    }
    if (operator instanceof Operator.Limit limit) {
      rules.require(isSingle || limit.offset() == 0, "an offset would apply once for each machine");
    }
    List<Column> whole =
        operator instanceof Operator.Window window
            ? window.partition()
            : operator instanceof CallOperator.Foreign foreign
                ? foreign.keys()
                : operator instanceof Operator.Aggregate aggregate
                        && aggregate.phase() != Operator.Phase.PARTIAL
                    ? aggregate.keys()
                    : null;
    if (whole == null) {
      rules.require(
          operator instanceof Operator.Send
              || operator instanceof Operator.Temp
              || operator instanceof Operator.Pushed
              || operator instanceof LimitOperator.GroupLimit
              || operator instanceof Operator.Limit
              || operator instanceof Operator.Sort
              || operator instanceof Operator.Aggregate,
          "nothing is known of where it needs its rows");
      return operator instanceof Operator.Sort sort
          ? new Rows(false, input.keys, sort.keys())
          : operator instanceof LimitOperator.GroupLimit ? input.withKeys(input.keys) : input;
    }
    rules.require(
        isSingle
            || input.keys.stream()
                .anyMatch(
                    key ->
                        key.parts.stream()
                            .allMatch(
                                part -> whole.stream().anyMatch(column -> holds(part, column)))),
        "the rows of one group could be on different machines");
    return input.withKeys(input.keys);
  }

  /** Whether the expression is, or is known to equal, one of those that hold a part of a key. */
  private boolean holds(Set<Expression> part, Expression expression) {
    return part.contains(expression)
        || (equal.nodes().contains(expression)
            && !Collections.disjoint(part, Graphs.reachableNodes(equal, expression)));
  }
}
