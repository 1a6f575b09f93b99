package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a plan.
 *
 * <p>Each operator is one stream, in which the rows of all its machines are mingled and each row
 * names its machine. An operator keeps its state {@link PerMachine}, and only a send changes a
 * row's machine. So the machines stay as far apart as real ones, and yet a source is read once for
 * all of them, and a fragment streams straight into the one that receives it. Rows are held only
 * where any engine holds them: in hash tables, sorts, windows and temps.
 *
 * <p>An operator that must see a whole input reads it when it is opened. A source is opened only
 * when its first row is wanted, and so always under a {@link RowStreams#drain} that will close it.
 */
final class Execution {
  private final Plan plan;
  private final Cluster cluster;
  private final Machines machines;
  private final Meter meter;
  private final SourceReads sources;
  private final boolean countsRows;
  private final RuntimeKeys runtimeKeys = new RuntimeKeys();
  private SingleShardQuery.@Nullable Answer answered;
  private ParameterValues limits = ParameterValues.inOrder();

  /** The rows of each temp and each materialization that has been filled. */
  private final Map<PhysicalNode, PerMachine<List<@Nullable Object[]>>> kept =
      new IdentityHashMap<>();

  private final Map<PhysicalNode, Set<Recursion.Label>> workingTablesRead = new IdentityHashMap<>();
  private final Map<Recursion.Label, PerMachine<List<@Nullable Object[]>>> workingTables =
      new HashMap<>();

  Execution(
      Plan plan,
      Cluster cluster,
      Machines machines,
      Meter meter,
      SourceReads sources,
      boolean countsRows) {
    this.plan = plan;
    this.cluster = cluster;
    this.machines = machines;
    this.meter = meter;
    this.sources = sources;
    this.countsRows = countsRows;
  }

  /** The node's rows, with its columns. */
  Stream<Row> open(PhysicalNode node) {
    Stream<Row> rows =
        answered != null && node == answered.node()
            ? answered.rows()
            : node.operator().accept(new Opener(node));
    // A send counts for itself, before a broadcast multiplies its rows.
    return node.operator() instanceof Operator.Send ? rows : counting(node, rows);
  }

  /** The result's rows, where a source has answered for all below some operator. */
  Stream<Row> finish(SingleShardQuery.Answer answer, ParameterValues values) {
    answered = answer;
    limits = values;
    return RowStreams.inTurn(List.of(plan.result().root()), this::open)
        .onClose(answer.rows()::close);
  }

  private Stream<Row> counting(PhysicalNode node, Stream<Row> rows) {
    return countsRows ? meter.counting(node, rows) : rows;
  }

  private TableScan tableOf(PhysicalNode node, Operator.Scan scan) {
    return new TableScan(scan, node.columns(), new ShardReads(scan, cluster, machines), sources);
  }

  private Stream<Row> unsorted(PhysicalNode node, Operator.Scan scan) {
    return tableOf(node, scan).rows(runtimeKeys.wantedOf(node), SourceRequest.isBrief(node));
  }

  /** No source promises an order. */
  private static Stream<Row> inOrderOf(PhysicalNode scan, Stream<Row> rows) {
    List<SortKey> keys = scan.operator().sortedBy();
    return keys.isEmpty() ? rows : Sorting.sortTogether(rows, Layout.of(scan).order(keys));
  }

  private PerMachine<List<@Nullable Object[]>> kept(PhysicalNode node) {
    // Not computeIfAbsent: filling one may fill another.
    if (!kept.containsKey(node)) {
      kept.put(node, RowStreams.collect(open(node)));
    }
    return requireNonNull(kept.get(node));
  }

  /** Lets go of all that was computed from the round before. */
  private void startRound(Recursion.Label loop, PerMachine<List<@Nullable Object[]>> rows) {
    workingTables.put(loop, rows);
    kept.keySet()
        .removeIf(
            node -> workingTablesRead.computeIfAbsent(node, plan::workingTablesOf).contains(loop));
  }

  private PhysicalNode rootOf(int fragment) {
    return plan.fragments().get(fragment).root();
  }

  /** The columns that stand, in a source, for the wanted ones among some outputs. */
  private static List<Column> sourcesOf(
      List<Column> wanted, List<Column> outputs, List<Column> sources) {
    Layout layout = new Layout(outputs);
    return mapAll(wanted, column -> sources.get(layout.positionOf(column)));
  }

  private final class Opener implements Operator.Visitor<Stream<Row>> {
    private final PhysicalNode node;

    Opener(PhysicalNode node) {
      this.node = node;
    }

    private Layout inputLayout() {
      return Layout.of(node.input());
    }

    private Stream<Row> narrowed(Stream<Row> inputRows) {
      return inputLayout().narrow(inputRows, node.columns());
    }

    private Stream<Row> onEachMachine(IntFunction<List<@Nullable Object[]>> rows) {
      return RowStreams.inTurn(
          Ints.asList(machines.numbers(node.machines())),
          machine -> rows.apply(machine).stream().map(values -> new Row(machine, values)));
    }

    @Override
    public Stream<Row> scan(Operator.Scan scan) {
      return inOrderOf(node, unsorted(node, scan));
    }

    @Override
    public Stream<Row> pushed(Operator.Pushed pushed) {
      return narrowed(
          PushedSubplan.rows(node.input(), cluster, machines, sources)
              .orElseGet(() -> open(node.input())));
    }

    @Override
    public Stream<Row> inlineRows(Operator.InlineRows inline) {
      List<@Nullable Object[]> rows =
          mapAll(inline.rows(), row -> row.stream().map(Literal::value).toArray());
      return new Layout(inline.header()).narrow(onEachMachine(machine -> rows), node.columns());
    }

    @Override
    public Stream<Row> filter(Operator.Filter filter) {
      Predicate<@Nullable Object[]> passes = inputLayout().condition(filter.condition());
      return narrowed(open(node.input()).filter(row -> passes.test(row.values())));
    }

    @Override
    public Stream<Row> project(Operator.Project project) {
      Map<Column, Expression> computed = Assignment.asMap(project.assignments());
      UnaryOperator<@Nullable Object[]> compute =
          inputLayout()
              .computing(mapAll(node.columns(), column -> computed.getOrDefault(column, column)));
      return open(node.input()).map(row -> row.with(compute.apply(row.values())));
    }

    @Override
    public Stream<Row> join(Operator.Join join) {
      if (LookupJoin.canRun(join)) {
        PhysicalNode stored = join.build().of(node.inputs());
        TableScan table = tableOf(stored, (Operator.Scan) stored.operator());
        return new LookupJoin(join, node, table, rows -> counting(stored, rows))
            .rows(open(join.build().other().of(node.inputs())));
      }
      return join.algorithm() == Operator.JoinAlgorithm.MERGE
          ? new MergeJoin(join, node).rows(Execution.this::open)
          : new HashJoin(join, node).rows(runtimeKeys.opening(node, Execution.this::open));
    }

    @Override
    public Stream<Row> aggregate(Operator.Aggregate aggregate) {
      return new Layout(concat(aggregate.keys(), mapAll(aggregate.calls(), AggregateCall::column)))
          .narrow(
              new Aggregation(aggregate, inputLayout())
                  .rows(open(node.input()), machines.numbers(node.machines())),
              node.columns());
    }

    @Override
    public Stream<Row> window(Operator.Window window) {
      return new Layout(concat(node.input().columns(), mapAll(window.calls(), WindowCall::column)))
          .narrow(new Windowing(window, inputLayout()).rows(open(node.input())), node.columns());
    }

    @Override
    public Stream<Row> genericLimit(LimitOperator.GenericLimit limit) {
      return limit.bind(limits).accept(this);
    }

    @Override
    public Stream<Row> store(Sink.Store store) {
      if (store.table() != null) {
        return Operator.Visitor.super.store(store);
      }
      int first = machines.named(store.shards().get(0)).index();
      return narrowed(
          open(node.input()).filter(row -> !store.replicated() || row.machine() == first));
    }

    @Override
    public Stream<Row> sort(Operator.Sort sort) {
      if (answered == null && RowOrder.isSortedBy(node.input(), sort.keys())) {
        return limit(new Operator.Limit(0, sort.limit()));
      }
      return narrowed(
          Sorting.sort(open(node.input()), inputLayout().order(sort.keys()), sort.limit()));
    }

    @Override
    public Stream<Row> limit(Operator.Limit limit) {
      return limit.limit() == 0
          ? Stream.empty()
          : narrowed(Sorting.limit(open(node.input()), limit, node.machines().size()));
    }

    @Override
    public Stream<Row> union(Operator.Union union) {
      return RowStreams.inTurn(
          IntStream.range(0, node.inputs().size()).boxed().toList(),
          i -> {
            PhysicalNode input = node.inputs().get(i);
            return Layout.of(input)
                .narrow(
                    open(input),
                    sourcesOf(node.columns(), union.outputs(), union.sources().get(i)));
          });
    }

    @Override
    public Stream<Row> groupLimit(LimitOperator.GroupLimit limit) {
      return narrowed(new GroupLimiting(limit, inputLayout()).rows(open(node.input())));
    }

    @Override
    public Stream<Row> firstShards(LimitOperator.FirstShards first) {
      PhysicalNode input = node.input();
      Operator.Scan scan = (Operator.Scan) input.operator();
      ImmutableList<Operator.ShardRead> reads =
          ImmutableList.sortedCopyOf(
              Comparator.comparingInt(Operator.ShardRead::shard), scan.shards());
      Multiset<String> given = HashMultiset.create();
      Stream<Row> rows =
          RowStreams.inTurn(
              first.descending() ? reads.reverse() : reads,
              read ->
                  given.count(read.machine()) >= first.rows()
                      ? Stream.empty()
                      : unsorted(input, scan.withShards(ImmutableList.of(read)))
                          .filter(row -> given.add(read.machine())));
      return narrowed(counting(input, inOrderOf(input, rows)));
    }

    @Override
    public Stream<Row> generate(CallOperator.Generate generate) {
      TableCall call = generate.call();
      return new Layout(concat(node.input().columns(), call.results()))
          .narrow(new Generation(call, inputLayout()).rows(open(node.input())), node.columns());
    }

    @Override
    public Stream<Row> loop(LoopOperator.Loop loop) {
      IntFunction<Stream<Row>> input =
          i ->
              Layout.of(node.inputs().get(i))
                  .narrow(open(node.inputs().get(i)), loop.union().sources().get(i));
      return new Layout(loop.union().outputs())
          .narrow(
              Rounds.rows(
                  loop,
                  () -> input.apply(0),
                  before -> {
                    startRound(loop.label(), before);
                    return input.apply(1);
                  }),
              node.columns());
    }

    @Override
    public Stream<Row> workingScan(LoopOperator.WorkingScan scan) {
      return new Layout(scan.outputs())
          .narrow(
              onEachMachine(requireNonNull(workingTables.get(scan.label()))::on), node.columns());
    }

    @Override
    public Stream<Row> materialize(LoopOperator.Materialize materialize) {
      return narrowed(onEachMachine(kept(node.input())::on));
    }

    @Override
    public Stream<Row> send(Operator.Send send) {
      return new Exchange(send, node, cluster, machines, meter).deliver(open(node.input()));
    }

    @Override
    public Stream<Row> receive(Operator.Receive receive) {
      PhysicalNode send = rootOf(receive.fragment());
      return Layout.of(send).narrow(open(send), node.columns());
    }

    @Override
    public Stream<Row> temp(Operator.Temp temp) {
      return narrowed(open(node.input()));
    }

    @Override
    public Stream<Row> tempScan(Operator.TempScan scan) {
      PhysicalNode temp = rootOf(scan.fragment());
      return Layout.of(temp)
          .narrow(
              onEachMachine(kept(temp)::on),
              sourcesOf(node.columns(), scan.outputs(), scan.sources()));
    }
  }
}
