package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.TableRead;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.planner.GroupLimitPlanner;
import dev.shardplan.optimizer.planner.ScanPlanner;
import dev.shardplan.optimizer.planner.SortPlanner;
import dev.shardplan.optimizer.pushdown.Pushdown;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Estimates and prices each operator of a plan from its origin, as if there were no runtime
 * filters.
 */
final class PlanEstimator {
  /**
   * An operator as the planner would have held it.
   *
   * @param logical the operator that gives the same rows, which is what an estimator reads
   */
  record Estimated(LogicalNode logical, RelationEstimate estimate, Candidate candidate) {
    Estimated with(Candidate other) {
      return new Estimated(logical, estimate, other);
    }

    /** These rows with only some of their columns. */
    Output narrowedTo(ImmutableList<Column> columns) {
      Output all = candidate.output();
      return all.columns().equals(columns)
          ? all
          : new Output(columns, all.rows(), estimate.width(columns));
    }
  }

  final Origins origins;
  final PlanningContext planning;

  /** Those of all scans so far. */
  final List<TableRead> reads = new ArrayList<>();

  private final Map<PhysicalNode, Estimated> done = new IdentityHashMap<>();
  private final Map<Column, RelationEstimate> lowest = new HashMap<>();
  private final Map<Recursion.Label, PhysicalNode> loops = new HashMap<>();

  PlanEstimator(Origins origins, PlanningContext planning) {
    this.origins = origins;
    this.planning = planning;
  }

  /** The estimate of the lowest operator that has the column. */
  @Nullable RelationEstimate originOf(Column column) {
    return lowest.get(column);
  }

  /** From the lowest block up, since a plan can be as deep as its query has tables. */
  void estimateAll(Plan plan) {
    for (PhysicalNode node : plan.nodes()) {
      if (node.operator() instanceof LoopOperator.Loop loop) {
        loops.put(loop.label(), node);
      }
    }
    for (PhysicalNode node : plan.nodes()) {
      if (origins.originOf(node) instanceof Origin.Join sides) {
        for (int side = 0; side < 2; side++) {
          if (Long.bitCount(side == 0 ? sides.left() : sides.right()) == 1) {
            of(origins.unsent(origins.inputsOf(node).get(side)));
          }
        }
      }
    }
    of(plan.result().root());
  }

  @CanIgnoreReturnValue
  Estimated of(PhysicalNode given) {
    PhysicalNode node = origins.unfiltered(given);
    Estimated known = done.get(node);
    return known != null ? known : remember(node, node.operator().accept(new Operators(node)));
  }

  @CanIgnoreReturnValue
  Estimated remember(PhysicalNode node, Estimated estimated) {
    done.put(node, estimated);
    node.columns().forEach(column -> lowest.putIfAbsent(column, estimated.estimate));
    return estimated;
  }

  /** The operator on its inputs, with an output of this size. */
  Candidate priced(PhysicalNode node, Output output) {
    return planning
        .pricer()
        .derive(
            node,
            mapAll(origins.inputsOf(node), input -> of(input).candidate),
            output,
            origins.originOf(node));
  }

  /** A window, or a grouping in one phase, with an output of this size. */
  Candidate onGroups(PhysicalNode node, Output output) {
    PhysicalNode input = origins.inputsOf(node).get(0);
    Candidate candidate =
        planning
            .pricer()
            .onGroups(of(input).candidate, node.operator(), output, of(input).estimate);
    if (candidate.input() != of(input).candidate) {
      PhysicalNode sender = origins.inputsOf(input).get(0);
      remember(sender, of(sender).with(candidate.input().input()));
    }
    return candidate;
  }

  private final class Operators implements Operator.Visitor<Estimated> {
    private final PhysicalNode node;
    private final boolean isLaterPhase;

    Operators(PhysicalNode node) {
      this.node = node;
      this.isLaterPhase = origins.originOf(node) == Origin.Step.LATER_PHASE;
    }

    private List<Estimated> inputs() {
      return mapAll(origins.inputsOf(node), PlanEstimator.this::of);
    }

    private LogicalNode below() {
      return inputs().get(0).logical;
    }

    private Estimated as(LogicalNode logical) {
      RelationEstimate estimate = planning.estimate(logical, mapAll(inputs(), Estimated::estimate));
      return new Estimated(logical, estimate, priced(node, Output.of(node.columns(), estimate)));
    }

    private Estimated sameRows() {
      Estimated input = inputs().get(0);
      return input.with(priced(node, input.narrowedTo(node.columns())));
    }

    @Override
    public Estimated scan(Operator.Scan scan) {
      TableRead read = TableRead.of(scan, planning.topology());
      reads.add(read);
      LogicalNode logical = Filter.of(read.scan(), Junction.conjuncts(scan.filter()));
      Candidates ways = ScanPlanner.named(planning, read, scan.index(), logical, node.columns());
      Candidate way = ways.all().get(0);
      return new Estimated(
          logical,
          ways.estimate(),
          way.with(way.output(), planning.topology().on(node.machines(), way.distribution())));
    }

    @Override
    public Estimated inlineRows(Operator.InlineRows rows) {
      return as(new InlineRows(rows.header(), rows.rows()));
    }

    @Override
    public Estimated filter(Operator.Filter filter) {
      return isLaterPhase
          ? BlockEstimator.of(node, PlanEstimator.this)
          : as(new Filter(below(), filter.condition()));
    }

    @Override
    public Estimated project(Operator.Project project) {
      return isLaterPhase
          ? GroupingEstimator.of(node, PlanEstimator.this)
          : as(new Project(below(), project.assignments()));
    }

    @Override
    public Estimated join(Operator.Join join) {
      return BlockEstimator.of(node, PlanEstimator.this);
    }

    @Override
    public Estimated aggregate(Operator.Aggregate aggregate) {
      return GroupingEstimator.of(node, PlanEstimator.this);
    }

    @Override
    public Estimated window(Operator.Window window) {
      Estimated even = as(new Window(below(), window.partition(), window.order(), window.calls()));
      return even.with(onGroups(node, even.candidate.output()));
    }

    @Override
    public Estimated sort(Operator.Sort sort) {
      return origins.originOf(node) == Origin.Step.FOR_ORDER
          ? sameRows()
          : firstRows(new Sort(below(), sort.keys(), 0, sort.limit()));
    }

    @Override
    public Estimated limit(Operator.Limit limit) {
      PhysicalNode first = isLaterPhase ? origins.earlierPhase(node) : node;
      Estimated all = of(first.input());
      List<SortKey> keys = first.operator() instanceof Operator.Sort sort ? sort.keys() : List.of();
      Sort whole = new Sort(all.logical, keys, limit.offset(), limit.limit());
      if (!isLaterPhase) {
        return firstRows(whole);
      }
      RelationEstimate estimate = planning.estimate(whole, List.of(all.estimate));
      return new Estimated(whole, estimate, priced(node, Output.of(node.columns(), estimate)));
    }

    /**
     * Each machine's first rows are only a step towards the first of all, which alone are
     * estimated.
     */
    private Estimated firstRows(Sort sort) {
      Estimated input = inputs().get(0);
      Estimated whole =
          input.candidate.partitioning().isSingle() || !sort.dropsRows() ? as(sort) : input;
      return whole != input && sort.keys().isEmpty()
          ? whole
          : whole.with(
              priced(
                  node,
                  input
                      .narrowedTo(node.columns())
                      .withRows(SortPlanner.rowsKept(input.candidate, sort.limit()))));
    }

    /**
     * Each machine's first rows are only a step towards the first of all, which alone are
     * estimated.
     */
    @Override
    public Estimated groupLimit(LimitOperator.GroupLimit limit) {
      Estimated input = inputs().get(0);
      Estimated all = isLaterPhase ? of(origins.earlierPhase(node).input()) : input;
      LogicalNode whole = limit.on(all.logical);
      RelationEstimate estimate = planning.estimate(whole, List.of(all.estimate));
      return new Estimated(
          whole,
          estimate,
          priced(
              node,
              isLaterPhase || input.candidate.distribution().keepsTogether(limit.partition())
                  ? Output.of(node.columns(), estimate)
                  : input
                      .narrowedTo(node.columns())
                      .withRows(GroupLimitPlanner.rowsKept(input.candidate, estimate))));
    }

    @Override
    public Estimated firstShards(LimitOperator.FirstShards shards) {
      return sameRows();
    }

    @Override
    public Estimated genericLimit(LimitOperator.GenericLimit limit) {
      return limit.plain().accept(this);
    }

    @Override
    public Estimated generate(CallOperator.Generate generate) {
      return as(new Generate(below(), generate.call()));
    }

    @Override
    public Estimated loop(LoopOperator.Loop loop) {
      return as(
          new Recursion(
              loop.label(),
              loop.all(),
              new SetOperation(
                  SetOperation.Kind.UNION,
                  true,
                  mapAll(inputs(), Estimated::logical),
                  loop.union().sources(),
                  loop.union().outputs())));
    }

    @Override
    public Estimated workingScan(LoopOperator.WorkingScan scan) {
      PhysicalNode loop = requireNonNull(loops.get(scan.label()));
      WorkingTable table = new WorkingTable(scan.label(), scan.outputs());
      RelationEstimate estimate =
          planning.estimate(
              table,
              List.of(
                  of(loop.input())
                      .estimate
                      .renamed(
                          ((LoopOperator.Loop) loop.operator()).union().sources().get(0),
                          scan.outputs())));
      return new Estimated(table, estimate, priced(node, Output.of(node.columns(), estimate)));
    }

    @Override
    public Estimated materialize(LoopOperator.Materialize materialize) {
      return sameRows();
    }

    @Override
    public Estimated union(Operator.Union union) {
      return as(
          SetOperation.unionAll(
              mapAll(inputs(), Estimated::logical), union.sources(), union.outputs()));
    }

    @Override
    public Estimated send(Operator.Send send) {
      return sameRows();
    }

    @Override
    public Estimated receive(Operator.Receive receive) {
      return sameRows();
    }

    @Override
    public Estimated temp(Operator.Temp temp) {
      return sameRows();
    }

    @Override
    public Estimated tempScan(Operator.TempScan scan) {
      String name = ((Operator.Temp) inputs().get(0).candidate.operator()).name();
      return as(new CteReference(below(), name, scan.sources(), scan.outputs()));
    }

    @Override
    public Estimated pushed(Operator.Pushed pushed) {
      Estimated rows = sameRows();
      // A shard's first rows are only a step towards those of the limit above.
      return Pushdown.endsInLimit(node.input().operator())
          ? of(node.input().input()).with(rows.candidate)
          : rows;
    }

    @Override
    public Estimated write(Sink.Write write) {
      return sameRows();
    }

    @Override
    public Estimated store(Sink.Store store) {
      return sameRows();
    }

    @Override
    public Estimated foreign(CallOperator.Foreign foreign) {
      return as(
          new Foreign(
              foreign.operator(),
              mapAll(inputs(), Estimated::logical),
              foreign.keys(),
              foreign.arguments(),
              foreign.results()));
    }
  }
}
