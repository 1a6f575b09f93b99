package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Operations;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.access.AccessPath;
import dev.shardplan.optimizer.access.AccessPaths;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.normalize.AggregatePhases;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Derives where an operator's rows lie, and what it costs, from the operator and its inputs. The
 * search builds its plans here, a given plan is priced here, and a comparison reads its loads here.
 *
 * <p>{@link #derive} serves any operator. The other methods are its cases, for a caller that knows
 * more than the operator says: how much a scan reads, or which keys of a join are heavy.
 */
public record Pricer(Topology topology, CostModel model) {
  /** What testing one key against a Bloom filter costs, in operations of the cost model. */
  public static final int OPERATIONS_PER_KEY = 7;

  private static final int OPERATIONS_PER_GENERATED_ROW = 3;

  /** Comparing a sorted row with the one before it, and passing it on. */
  static final int OPERATIONS_PER_SORTED_ROW = 5;

  /**
   * An operator of a finished plan, on the candidates of its {@linkplain Plan#sourcesOf sources}.
   */
  public Candidate derive(PhysicalNode node, List<Candidate> inputs, Output output, Origin origin) {
    Candidate derived =
        node.operator().accept(new Derivation(inputs, output, origin, node.machines()));
    return inputs.size() == 1
        ? derived
        : derived.with(output, topology.on(node.machines(), derived.distribution()));
  }

  /** An operator that runs where its inputs are. */
  public Candidate derive(Operator operator, List<Candidate> inputs, Output output, Origin origin) {
    return operator.accept(new Derivation(inputs, output, origin, List.of()));
  }

  public Candidate then(Candidate input, Operator operator, Output output) {
    return derive(operator, ImmutableList.of(input), output, Origin.Step.OWN);
  }

  /** A window, or a grouping in one phase, on rows that have this estimate. */
  public Candidate onGroups(
      Candidate rows, Operator operator, Output output, RelationEstimate estimate) {
    return new GroupPrices(this, estimate).of(rows, operator, output);
  }

  /** An operator that goes on with the logical operator of its input. */
  public Candidate laterPhase(Candidate input, Operator operator, Output output) {
    return derive(operator, ImmutableList.of(input), output, Origin.Step.LATER_PHASE);
  }

  /**
   * The phases that follow a partial grouping. The function gives the size of the merged groups.
   */
  public Candidate finishGroups(
      Candidate partials,
      ImmutableList<Column> keys,
      AggregatePhases phases,
      Output output,
      Function<ImmutableList<Column>, Output> merged) {
    Operator merging = new Operator.Aggregate(Operator.Phase.FINAL, keys, phases.merging());
    return phases.finishing().isEmpty()
        ? laterPhase(partials, merging, output)
        : laterPhase(
            laterPhase(
                partials,
                merging,
                merged.apply(concat(keys, mapAll(phases.merging(), AggregateCall::column)))),
            new Operator.Project(phases.finishing()),
            output);
  }

  /** A scan by one of its paths. */
  public Candidate scan(
      Operator.Scan scan,
      Topology.Reading reading,
      @Nullable AccessPaths paths,
      AccessPath path,
      Output output) {
    Spread load = reading.loaded().spread();

    return new Candidate(
        scan,
        ImmutableList.of(),
        output,
        reading.distribution(scan, output.columns()),
        load,
        Origin.Step.OWN,
        new ScanPrice(model, load, paths, path, Filtering.of(scan.filter(), paths), 1));
  }

  /** An operator that gives all its rows on each machine, from no input. */
  public Candidate leaf(Operator operator, Partitioning copies, Output output) {
    return new Candidate(
        operator,
        ImmutableList.of(),
        output,
        Distribution.of(copies),
        copies.spread(),
        Origin.Step.OWN,
        operator instanceof CallOperator.Foreign foreign
            ? foreignPrice(foreign, copies.spread())
            : Price.FREE);
  }

  /** A scan, or a pushed subplan, with the fee for the rows that leave its source. */
  public Candidate fetched(Candidate rows, Output leaving) {
    Spread on = rows.inputs().isEmpty() ? rows.load() : rows.spread();
    return new Candidate(
        rows.operator(),
        rows.inputs(),
        rows.output(),
        rows.distribution(),
        rows.load(),
        rows.origin(),
        (in, out, meter) ->
            rows.price().seconds(in, out, meter)
                + model.fetch(on, leaving.rows(), leaving.width(), meter));
  }

  /**
   * The receive of rows that are gathered or broadcast or, to a keyed target, hashed on the keys.
   */
  public Candidate sent(Candidate rows, Partitioning target, List<? extends Expression> keys) {
    return sent(rows, target.send(keys, null), target);
  }

  public Candidate sent(Candidate rows, Operator.Send send, Partitioning target) {
    return receive(
        sender(rows, send, target, WritePrices.copiesSent(send), rows.output()),
        target,
        rows.output());
  }

  /**
   * The receive of one input of a join.
   *
   * @param relations those of the block that the rows are of
   * @param isSkewJoin whether this send, or the other input's, has heavy keys
   */
  public Candidate sentToJoin(
      Candidate rows,
      Operator.Send send,
      Partitioning target,
      Skews skews,
      long relations,
      boolean isSkewJoin) {
    if (send.keys().size() != 1) {
      return sent(rows, send, target);
    }
    Expression key = send.keys().get(0);
    double traffic = 1;
    if (isSkewJoin && (send.heavy() == null || send.heavy().replicated())) {
      double copies =
          send.heavy() == null
              ? 0
              : skews.fractionWith(send.heavy().values(), key) * target.spread().machines().size();
      // Of rows that are already hashed as the join needs them, only the heavy keys' copies move.
      traffic =
          copies
              + (rows.partitioning() == target && JoinPrices.isHashedOn(rows, key, skews) ? 0 : 1);
    }
    Partitioning load = isSkewJoin ? target : skews.loadOf(target, key, relations);
    return receive(sender(rows, send, load, traffic, rows.output()), target, rows.output());
  }

  /** The load has the target's machines with the shares that they really get. */
  Candidate sender(
      Candidate rows, Operator.Send send, Partitioning load, double traffic, Output output) {
    Route route = rows.partitioning().routeTo(load);
    return new Candidate(
        send,
        ImmutableList.of(rows),
        output,
        rows.distribution(),
        rows.load(),
        Origin.Step.OWN,
        (in, out, meter) -> model.send(route, out.rows() * traffic, out.width(), meter));
  }

  private static Candidate receive(Candidate sender, Partitioning target, Output output) {
    Operator.Send send = (Operator.Send) sender.operator();
    List<ImmutableSet<Column>> keys =
        mapAll(
            send.keys(),
            key ->
                key instanceof Column column && send.heavy() == null
                    ? ImmutableSet.of(column)
                    : ImmutableSet.of());
    return new Candidate(
        new Operator.Receive(Candidate.UNCUT),
        ImmutableList.of(sender),
        output,
        Distribution.of(target, keys),
        target.spread(),
        Origin.Step.OWN,
        Price.FREE);
  }

  /** A join whose inputs have been brought together, within a block that has these skews. */
  public Candidate join(
      Operator.Join join, List<Candidate> inputs, Output output, Origin origin, Skews skews) {
    Candidate left = inputs.get(0);
    Candidate right = inputs.get(1);
    Side copied = copiedSide(left.partitioning(), right.partitioning());
    Candidate staying = copied == Side.LEFT ? right : left;
    boolean isSkewJoin = left.hasHeavyKeys() || right.hasHeavyKeys();
    Distribution distribution = staying.distribution();
    if (isSkewJoin || join.kind() == JoinKind.FULL) {
      distribution = Distribution.of(staying.partitioning());
    } else if (copied == null && join.kind() == JoinKind.INNER) {
      distribution = distribution.beside(right.distribution());
    }
    Lookup lookup =
        join.algorithm() == Operator.JoinAlgorithm.LOOKUP
            ? Lookup.named(join.build().of(inputs))
            : null;
    if (lookup != null) {
      return new Candidate(
          join,
          JoinPrices.withFetchedRows(join, inputs, output, lookup),
          output,
          skews.withEqualKeys(distribution).among(output.columns()),
          staying.load(),
          origin,
          JoinPrices.of(lookup, join, staying.spread(), copied));
    }
    Spread on =
        copied == null && !isSkewJoin && origin instanceof Origin.Join sides
            ? JoinPrices.busiest(join, inputs, sides, skews)
            : staying.spread();
    return new Candidate(
        join,
        inputs,
        output,
        skews.withEqualKeys(distribution).among(output.columns()),
        staying.load(),
        origin,
        JoinPrices.of(model, join, on, copied, KeyMatches.fractionTried(join, skews.block())));
  }

  /** The side that each machine has in full while the other is divided, or null if neither. */
  public static @Nullable Side copiedSide(Partitioning left, Partitioning right) {
    return left.isReplicated() == right.isReplicated()
        ? null
        : left.isReplicated() ? Side.LEFT : Side.RIGHT;
  }

  private Price foreignPrice(CallOperator.Foreign foreign, Spread on) {
    return (in, out, meter) ->
        model.evaluate(
            on,
            Math.max(out.rows(), in.stream().mapToDouble(input -> input.output().rows()).sum()),
            foreign.operator().operations(),
            meter);
  }

  private final class Derivation implements Operator.Visitor<Candidate> {
    private final List<Candidate> inputs;
    private final Output output;
    private final Origin origin;
    private final List<String> machines;

    Derivation(List<Candidate> inputs, Output output, Origin origin, List<String> machines) {
      this.inputs = inputs;
      this.output = output;
      this.origin = origin;
      this.machines = machines;
    }

    private Candidate input() {
      return inputs.get(0);
    }

    private Candidate inPlace(Operator operator, Price price) {
      return inPlace(operator, input().distribution(), price);
    }

    private Candidate inPlace(Operator operator, Distribution distribution, Price price) {
      return new Candidate(
          operator,
          inputs,
          output,
          distribution.among(output.columns()),
          input().load(),
          origin,
          price);
    }

    private Price evaluating(Operator operator) {
      Operations operations = Operations.of(operator.expressions());
      Spread on = input().spread();
      return (in, out, meter) -> operations.price(model, on, in.get(0).output().rows(), meter);
    }

    @Override
    public Candidate scan(Operator.Scan scan) {
      return Pricer.this.scan(
          scan,
          topology.reading(scan),
          null,
          AccessPath.fullScan(output.rows(), output.width()),
          output);
    }

    @Override
    public Candidate inlineRows(Operator.InlineRows rows) {
      return leaf(rows, topology.onEach(machines), output);
    }

    /** The filter of a join is priced as a part of it. */
    @Override
    public Candidate filter(Operator.Filter filter) {
      return inPlace(filter, origin == Origin.Step.LATER_PHASE ? Price.FREE : evaluating(filter));
    }

    @Override
    public Candidate project(Operator.Project project) {
      Map<Column, Expression> values = Assignment.asMap(project.assignments());
      Distribution merged = FullJoinKeys.after(input(), project);
      if (merged != null) {
        return inPlace(project, merged, evaluating(project));
      }
      return inPlace(
          project,
          input()
              .distribution()
              .through(
                  output.columns(),
                  mapAll(output.columns(), column -> values.getOrDefault(column, column))),
          evaluating(project));
    }

    @Override
    public Candidate join(Operator.Join join) {
      return Pricer.this.join(join, inputs, output, origin, Skews.NONE);
    }

    @Override
    public Candidate aggregate(Operator.Aggregate aggregate) {
      Operations operations = Operations.ofGrouping(aggregate);
      Spread on = input().spread();
      return inPlace(
          aggregate,
          (in, out, meter) ->
              (aggregate.sortedBy().isEmpty()
                      ? model.aggregate(
                          on,
                          in.get(0).output().rows(),
                          operations.plain(),
                          out.rows(),
                          out.width(),
                          meter)
                      : model.evaluate(
                          on,
                          in.get(0).output().rows(),
                          operations.plain() + OPERATIONS_PER_SORTED_ROW,
                          meter))
                  + model.evaluateDecimals(
                      on, in.get(0).output().rows(), operations.decimal(), meter));
    }

    @Override
    public Candidate window(Operator.Window window) {
      Price calls = evaluating(window);
      Spread on = input().spread();
      return inPlace(
          window,
          !window.sortedBy().isEmpty()
              ? calls
              : (in, out, meter) ->
                  model.sort(on, out.rows(), in.get(0).output().width(), out.rows(), meter)
                      + calls.seconds(in, out, meter));
    }

    @Override
    public Candidate sort(Operator.Sort sort) {
      Spread on = input().spread();
      return inPlace(
          sort,
          sort.keys().isEmpty()
              ? Price.FREE
              : (in, out, meter) ->
                  IndexOrders.arriveSorted(in.get(0), sort.keys())
                      ? 0
                      : model.sort(
                          on,
                          in.get(0).output().rows(),
                          in.get(0).output().width(),
                          (double) sort.limit(),
                          meter));
    }

    @Override
    public Candidate limit(Operator.Limit limit) {
      return inPlace(limit, Price.FREE);
    }

    @Override
    public Candidate groupLimit(LimitOperator.GroupLimit limit) {
      Spread on = input().spread();
      return inPlace(
          limit,
          (in, out, meter) ->
              model.aggregate(
                  on,
                  in.get(0).output().rows(),
                  limit.expressions().size(),
                  out.rows(),
                  in.get(0).output().width(),
                  meter));
    }

    /** See {@link FirstRows} for what it saves. */
    @Override
    public Candidate firstShards(LimitOperator.FirstShards shards) {
      return inPlace(shards, Price.FREE);
    }

    @Override
    public Candidate genericLimit(LimitOperator.GenericLimit limit) {
      return inPlace(limit, limit.plain().accept(this).price());
    }

    @Override
    public Candidate generate(CallOperator.Generate generate) {
      Price arguments = evaluating(generate);
      Spread on = input().spread();
      return inPlace(
          generate,
          (in, out, meter) ->
              arguments.seconds(in, out, meter)
                  + model.evaluate(on, out.rows(), OPERATIONS_PER_GENERATED_ROW, meter));
    }

    @Override
    public Candidate loop(LoopOperator.Loop loop) {
      Distribution first =
          input().distribution().through(loop.union().outputs(), loop.union().sources().get(0));
      Distribution later =
          inputs
              .get(1)
              .distribution()
              .through(loop.union().outputs(), loop.union().sources().get(1));
      List<ImmutableSet<Column>> keys =
          Streams.zip(
                  first.keys().stream(),
                  later.keys().stream(),
                  (one, other) -> Sets.intersection(one, other).immutableCopy())
              .toList();
      return inPlace(
          loop,
          Distribution.of(first.partitioning(), keys),
          LoopPrices.ofLoop(loop, input().spread(), model, topology.cluster().engine()));
    }

    @Override
    public Candidate workingScan(LoopOperator.WorkingScan scan) {
      Partitioning target = topology.after(scan.asSend());
      return new Candidate(
          scan,
          inputs,
          output,
          Distribution.of(target, mapAll(scan.keys(), ImmutableSet::of)).among(output.columns()),
          target.spread(),
          origin,
          Price.FREE);
    }

    @Override
    public Candidate materialize(LoopOperator.Materialize materialize) {
      return inPlace(materialize, LoopPrices.ofKeeping(input().spread(), model));
    }

    /** No row moves: each machine gives what it has of each input. */
    @Override
    public Candidate union(Operator.Union union) {
      Set<Distribution> shown = new HashSet<>();
      Map<Partitioning, Double> rows = new LinkedHashMap<>();
      for (int i = 0; i < inputs.size(); i++) {
        Candidate input = inputs.get(i);
        shown.add(input.distribution().through(union.outputs(), union.sources().get(i)));
        rows.merge(input.partitioning().unkeyed(), input.output().rows(), Double::sum);
      }
      Distribution distribution =
          shown.size() == 1
              ? shown.iterator().next().among(output.columns())
              : Distribution.of(topology.together(rows));
      return new Candidate(
          union,
          inputs,
          output,
          distribution,
          distribution.partitioning().spread(),
          origin,
          Price.FREE);
    }

    @Override
    public Candidate send(Operator.Send send) {
      return sender(input(), send, topology.after(send), WritePrices.copiesSent(send), output);
    }

    @Override
    public Candidate receive(Operator.Receive receive) {
      return Pricer.receive(input(), topology.after((Operator.Send) input().operator()), output);
    }

    @Override
    public Candidate temp(Operator.Temp temp) {
      Spread on = input().spread();
      return inPlace(temp, (in, out, meter) -> model.write(on, out.rows(), out.width(), meter));
    }

    @Override
    public Candidate tempScan(Operator.TempScan scan) {
      Spread on = input().spread();
      return inPlace(
          scan,
          input().distribution().through(scan.outputs(), scan.sources()),
          (in, out, meter) -> model.read(on, out.rows(), out.width(), meter));
    }

    @Override
    public Candidate write(Sink.Write write) {
      return inPlace(write, WritePrices.of(write, input(), model));
    }

    /** A query's result is not written anywhere. */
    @Override
    public Candidate store(Sink.Store store) {
      Spread on = input().spread();
      return inPlace(
          store,
          store.table() == null
              ? Price.FREE
              : (in, out, meter) -> model.write(on, out.rows(), out.width(), meter));
    }

    /** See {@link #fetched} for its fee. */
    @Override
    public Candidate pushed(Operator.Pushed pushed) {
      return inPlace(pushed, Price.FREE);
    }

    @Override
    public Candidate foreign(CallOperator.Foreign foreign) {
      return inputs.isEmpty()
          ? leaf(foreign, topology.onEach(machines), output)
          : inPlace(foreign, foreignPrice(foreign, input().spread()));
    }
  }
}
