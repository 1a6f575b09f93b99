package dev.shardplan.spark;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.seq;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterators;
import com.google.common.collect.Ordering;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * Turns one plan into trees of Spark's physical operators. No optimizer of Spark's sees them, so
 * none adds or drops an exchange. A node has a partition for each of its machines, in the order of
 * their names.
 */
final class Lowering {
  /** Up to this many rows, a heap finds the first of them faster than a sort that can spill. */
  private static final int MOST_IN_HEAP = 100_000;

  private final Plan plan;
  private final Scans scans;
  private final Interpreter interpreter;
  private final Stages stages;

  /** The readers of each temp and each materialization that has been lowered. */
  private final Map<PhysicalNode, Supplier<Rows>> kept = new IdentityHashMap<>();

  private final Map<Recursion.Label, Supplier<Rows>> workingTables = new HashMap<>();

  Lowering(Plan plan, Scans scans, Interpreter interpreter, Stages stages) {
    this.plan = plan;
    this.scans = scans;
    this.interpreter = interpreter;
    this.stages = stages;
  }

  static List<String> machinesOf(PhysicalNode node) {
    return ImmutableSortedSet.copyOf(node.machines()).asList();
  }

  Rows lower(PhysicalNode node) {
    Step step = new Step(node);
    Rows rows = node.operator().accept(step).narrow(node.columns());
    // Spark's operators sort in their own way, so an order that must be kept is made again.
    ImmutableList<SortKey> order =
        node.operator().sortedBy().stream()
            .takeWhile(key -> node.columns().contains(key.column()))
            .collect(toImmutableList());
    return order.isEmpty() ? rows : step.sorted(rows, new Operator.Sort(order, Long.MAX_VALUE));
  }

  private Rows lowerOnto(PhysicalNode node, List<String> machines) {
    return place(lower(node), machinesOf(node), machines);
  }

  private static Rows place(Rows rows, List<String> holders, List<String> machines) {
    return holders.equals(machines)
        ? rows
        : rows.with(PlaceExec.onto("Place", machines, List.of(rows.plan()), holders));
  }

  @CanIgnoreReturnValue
  private Supplier<Rows> kept(PhysicalNode node) {
    // Not computeIfAbsent: one may read another.
    if (!kept.containsKey(node)) {
      kept.put(node, stages.keep(lower(node)));
    }
    return requireNonNull(kept.get(node));
  }

  /** Keeps now all that the rounds of a step share, since they are lowered only as they run. */
  private void keepInvariants(PhysicalNode node) {
    for (PhysicalNode source : plan.sourcesOf(node)) {
      boolean isKept =
          node.operator() instanceof LoopOperator.Materialize
              || node.operator() instanceof Operator.TempScan;
      if (isKept && workingTables.keySet().containsAll(plan.workingTablesOf(source))) {
        kept(source);
      } else {
        keepInvariants(source);
      }
    }
  }

  private Translator over(Rows rows) {
    return new Translator(rows::get, interpreter);
  }

  private PhysicalNode rootOf(int fragment) {
    return plan.fragments().get(fragment).root();
  }

  /** The rows that are yet to be sent, if the node receives a broadcast on all its machines. */
  private Optional<Rows> beforeBroadcast(PhysicalNode node, List<String> machines) {
    return node.operator() instanceof Operator.Receive receive
            && rootOf(receive.fragment()).operator() instanceof Operator.Send send
            && send.routing() == Operator.Routing.BROADCAST
            && send.targets().containsAll(machines)
        ? Optional.of(lower(rootOf(receive.fragment()).input()).narrow(node.columns()))
        : Optional.empty();
  }

  private static List<Column> sourcesOf(
      List<Column> wanted, List<Column> outputs, List<Column> sources) {
    return mapAll(wanted, column -> sources.get(outputs.indexOf(column)));
  }

  private final class Step implements Operator.Visitor<Rows> {
    private final PhysicalNode node;
    private final List<String> machines;

    Step(PhysicalNode node) {
      this.node = node;
      this.machines = machinesOf(node);
    }

    private Rows input() {
      return lowerOnto(node.input(), machines);
    }

    @Override
    public Rows scan(Operator.Scan scan) {
      return scans.read(scan, node, interpreter);
    }

    @Override
    public Rows pushed(Operator.Pushed pushed) {
      return input();
    }

    @Override
    public Rows inlineRows(Operator.InlineRows inline) {
      List<List<@Nullable Object>> rows =
          mapAll(inline.rows(), row -> Arrays.asList(row.stream().map(Literal::value).toArray()));
      int count = machines.size();
      return Rows.given(
          "InlineRows", inline.header(), stages.context(), () -> Collections.nCopies(count, rows));
    }

    @Override
    public Rows filter(Operator.Filter filter) {
      Rows input = input();
      return input.filter(over(input).condition(filter.condition()));
    }

    @Override
    public Rows project(Operator.Project project) {
      Rows input = input();
      Map<Column, Expression> computed = Assignment.asMap(project.assignments());
      return input.project(
          node.columns(),
          mapAll(
              node.columns(), column -> over(input).value(computed.getOrDefault(column, column))));
    }

    @Override
    public Rows join(Operator.Join join) {
      if (join.algorithm() == Operator.JoinAlgorithm.LOOKUP) {
        // Spark has no indexes. The scan gives all its rows, so a hash join gives the same.
        Operator.Join hashed =
            new Operator.Join(
                join.kind(),
                Operator.JoinAlgorithm.HASH,
                join.build(),
                join.keys(),
                join.residual(),
                join.test(),
                join.mark(),
                join.isReduction());
        return new Step(node.with(hashed, node.inputs())).join(hashed);
      }
      Optional<Call> test = KeyBits.testOf(join, node);
      if (test.isPresent()) {
        return reduce(test.get());
      }
      Joins joins = new Joins(join, interpreter);
      int build = join.build() == Operator.Side.LEFT ? 0 : 1;
      Optional<Rows> unsent =
          joins.takesBroadcast()
              ? beforeBroadcast(node.inputs().get(build), machines)
              : Optional.empty();
      Rows[] sides = new Rows[2];
      sides[build] = unsent.orElseGet(() -> lowerOnto(node.inputs().get(build), machines));
      sides[1 - build] = lowerOnto(node.inputs().get(1 - build), machines);
      return joins
          .of(sides[0], sides[1], unsent.isPresent())
          .orElseGet(
              () -> {
                unsent.ifPresent(rows -> sides[build] = Exchanges.broadcast(rows, machines.size()));
                return interpreter.run(node, List.of(sides));
              });
    }

    private Rows reduce(Call test) {
      PhysicalNode right = node.inputs().get(1);
      Rows filters = beforeBroadcast(right, machines).orElseGet(() -> lower(right));
      KeyBits filter = new KeyBits();
      stages.runFirst(
          filters.narrow(List.of((Column) test.operands().get(0))).plan(), filter::send);
      Rows input = input();
      return input.filter(filter.mightContain(test.operands().get(1), over(input)));
    }

    @Override
    public Rows aggregate(Operator.Aggregate aggregate) {
      Rows input = input();
      return KeyBits.aggregate(aggregate, input, over(input))
          .or(() -> new Grouping(input, interpreter).aggregate(aggregate, node.columns()))
          .orElseGet(() -> interpreter.run(node, List.of(input)));
    }

    @Override
    public Rows window(Operator.Window window) {
      Rows input = input();
      return new Grouping(input, interpreter)
          .window(window, node.columns())
          .orElseGet(() -> interpreter.run(node, List.of(input)));
    }

    @Override
    public Rows sort(Operator.Sort sort) {
      return sorted(input(), sort);
    }

    private Rows sorted(Rows input, Operator.Sort sort) {
      if (!input.orderAlike(sort.expressions())) {
        return interpreter.run(
            Interpreter.node(sort, List.of(), input.columns(), machines), List.of(input));
      }
      long limit = sort.limit();
      if (limit > MOST_IN_HEAP) {
        Rows all = input.sort(input.order(sort.keys()));
        return limit == Long.MAX_VALUE ? all : slice(all, 0, limit);
      }
      LazilyGeneratedOrdering order =
          new LazilyGeneratedOrdering(seq(input.order(sort.keys())), input.plan().output());
      return input.mapPartitions(
          "TopRows",
          rows ->
              Ordering.from(order)
                  .leastOf(Iterators.transform(rows, InternalRow::copy), (int) limit)
                  .iterator());
    }

    @Override
    public Rows limit(Operator.Limit limit) {
      return slice(input(), limit.offset(), limit.limit());
    }

    private static Rows slice(Rows input, long offset, long limit) {
      return input.mapPartitions(
          "Limit",
          rows ->
              new AbstractIterator<>() {
                private long seen;

                @Override
                protected @Nullable InternalRow computeNext() {
                  while (seen - offset < limit && rows.hasNext()) {
                    InternalRow row = rows.next();
                    if (seen++ >= offset) {
                      return row;
                    }
                  }
                  return endOfData();
                }
              });
    }

    @Override
    public Rows union(Operator.Union union) {
      List<Rows> narrowed =
          Streams.zip(
                  node.inputs().stream(),
                  union.sources().stream(),
                  (input, own) ->
                      lower(input).narrow(sourcesOf(node.columns(), union.outputs(), own)))
              .toList();
      List<List<Codec>> held = mapAll(narrowed, Rows::codecs);
      List<Codec> common =
          IntStream.range(0, node.columns().size())
              .mapToObj(
                  i -> Codec.meeting(node.columns().get(i).type(), mapAll(held, own -> own.get(i))))
              .toList();
      List<SparkPlan> parts =
          mapAll(
              narrowed,
              input ->
                  input
                      .project(
                          node.columns(),
                          Streams.zip(
                                  input.columns().stream(),
                                  common.stream(),
                                  (column, to) ->
                                      Catalyst.convert(input.get(column), column.type(), to))
                              .toList())
                      .plan());
      return new Rows(
          PlaceExec.onto(
              "Union",
              machines,
              parts,
              node.inputs().stream().flatMap(input -> machinesOf(input).stream()).toList()),
          node.columns());
    }

    /** Unlike every other step, it has the partitions of its targets. */
    @Override
    public Rows send(Operator.Send send) {
      if (send.heavy() != null) {
        throw new InvalidPlanException(
            "Spark cannot spread heavy keys; plan with \"engine\": \"spark\" in the cluster state");
      }
      if (send.table() != null) {
        throw new InvalidPlanException(
            "Spark cannot send rows to the shards of a table; plan with \"engine\": \"spark\" in the cluster state");
      }
      Rows input = input();
      List<String> targets = ImmutableSortedSet.copyOf(send.targets()).asList();
      return switch (send.routing()) {
        case GATHER -> Exchanges.gather(input.narrow(node.columns()));
        case ORDERED_GATHER ->
            sorted(Exchanges.gather(input), new Operator.Sort(send.order(), Long.MAX_VALUE));
        case BROADCAST -> Exchanges.broadcast(input.narrow(node.columns()), targets.size());
        case HASH ->
            Exchanges.hash(
                input,
                over(input),
                send.keys(),
                mapAll(send.targets(), targets::indexOf),
                targets.size());
      };
    }

    @Override
    public Rows receive(Operator.Receive receive) {
      PhysicalNode send = rootOf(receive.fragment());
      return place(
          lower(send),
          ImmutableSortedSet.copyOf(((Operator.Send) send.operator()).targets()).asList(),
          machines);
    }

    @Override
    public Rows temp(Operator.Temp temp) {
      return input();
    }

    @Override
    public Rows tempScan(Operator.TempScan scan) {
      PhysicalNode temp = rootOf(scan.fragment());
      return renamed(
          place(kept(temp).get(), machinesOf(temp), machines), scan.sources(), scan.outputs());
    }

    private Rows renamed(Rows rows, List<Column> sources, List<Column> outputs) {
      return rows.project(
          node.columns(), mapAll(sourcesOf(node.columns(), outputs, sources), rows::get));
    }

    @Override
    public Rows groupLimit(LimitOperator.GroupLimit limit) {
      return interpreter.run(node, List.of(input()));
    }

    /** It may stop early, but need not. */
    @Override
    public Rows firstShards(LimitOperator.FirstShards shards) {
      return input();
    }

    @Override
    public Rows generate(CallOperator.Generate generate) {
      return interpreter.run(node, List.of(input()));
    }

    @Override
    public Rows materialize(LoopOperator.Materialize materialize) {
      return kept(node.input()).get();
    }

    @Override
    public Rows workingScan(LoopOperator.WorkingScan scan) {
      Rows before = requireNonNull(workingTables.get(scan.label())).get();
      return renamed(before, before.columns(), scan.outputs());
    }

    @Override
    public Rows loop(LoopOperator.Loop loop) {
      keepInvariants(node.inputs().get(1));
      return new Rounds(loop, stages)
          .rows(
              input(),
              (round, before) -> {
                Lowering again = new Lowering(plan, scans, interpreter, round);
                again.kept.putAll(kept);
                again.workingTables.putAll(workingTables);
                again.workingTables.put(loop.label(), before);
                return again.lower(node.inputs().get(1));
              });
    }
  }
}
