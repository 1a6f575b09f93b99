package dev.shardplan.optimizer.planner;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.cluster.Caller;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.FilterOrder;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.distribution.TableRead;
import dev.shardplan.optimizer.join.JoinPlanner;
import dev.shardplan.optimizer.physical.Alternatives;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Plans each logical operator for the columns that are needed of it. It remembers what it has
 * planned, so a variant of the query pays only for the operators that it changes.
 */
final class OperatorPlanner implements RuleContext {
  private final PlanningContext planning;
  private final Pricer pricer;
  private final Map<LogicalNode, Candidates> planned = new LinkedHashMap<>();
  private final Map<LogicalNode, Candidate> temps = new HashMap<>();
  private final Map<Recursion.Label, RecursionPlanner> loops = new HashMap<>();
  private final JoinPlanner joins;
  private QueryInputs inputs;

  /** Those of the present query's operators, from the leaves up; empty until one is asked for. */
  private final List<RelationEstimate> estimates = new ArrayList<>();

  /** While an operator in the caller's process is planned, the planner of all around it. */
  private @Nullable OperatorPlanner outside;

  OperatorPlanner(PlanningContext planning, QueryInputs inputs) {
    this.planning = planning;
    this.pricer = planning.pricer();
    this.inputs = inputs;
    this.joins = new JoinPlanner(planning, this::plan);
  }

  /** The ways to have a query's result where it is wanted. */
  List<Candidate> planResult(QueryInputs query, Set<Column> outputs, Delivery delivery) {
    inputs = query;
    estimates.clear();
    List<Candidate> delivered = new ArrayList<>();
    for (Candidate rows : plan(query.root(), outputs).unreplicated()) {
      delivered.addAll(delivery.of(rows, planning));
    }
    return delivered;
  }

  /** The rows where they are, if those with equal keys are on one machine; else sent to be so. */
  private List<Candidate> together(Candidate rows, List<Column> keys) {
    return rows.distribution().keepsTogether(keys)
        ? List.of(rows)
        : mapAll(planning.targets().targetsFor(keys), target -> pricer.sent(rows, target, keys));
  }

  @Override
  public Optional<RelationEstimate> estimateOf(LogicalNode node) {
    return Optional.ofNullable(planned.get(node)).map(Candidates::estimate);
  }

  @Override
  public List<Column> neededOf(LogicalNode node) {
    Candidates known = planned.get(node);
    return known == null ? node.columns().asList() : known.all().get(0).output().columns();
  }

  @Override
  public boolean splits(AggregateCall call) {
    return planning.engine().splits(call);
  }

  @Override
  public boolean hasTemps() {
    return planning.engine().temps();
  }

  /**
   * The estimate of the lowest operator that has the column, or null if it is no logical
   * operator's.
   */
  @Nullable RelationEstimate originOf(Column column) {
    if (estimates.isEmpty()) {
      Subplans.nodes(inputs.root()).forEach(node -> estimateOf(node).ifPresent(estimates::add));
    }
    return Iterables.find(estimates, estimate -> estimate.columns().containsKey(column), null);
  }

  /** The needed columns may include others' than this node's. */
  private Candidates plan(LogicalNode node, Set<Column> needed) {
    List<Column> columns = keepIf(node.columns(), needed::contains);
    Candidates known = planned.get(node);
    if (known == null || !isFor(known, columns)) {
      known = node.accept(new Operators(columns));
      planned.put(node, known);
      Alternatives alternatives = planning.progress().alternatives();
      if (alternatives != null) {
        alternatives.add(known);
      }
    }
    return known;
  }

  private static boolean isFor(Candidates plans, List<Column> columns) {
    List<Column> given = plans.all().get(0).output().columns();
    return given.equals(columns)
        || (given.size() == columns.size() && new HashSet<>(given).containsAll(columns));
  }

  /** The plans of each kind of operator, for some of its columns. */
  private final class Operators implements LogicalNode.Visitor<Candidates> {
    private final List<Column> columns;

    Operators(List<Column> columns) {
      this.columns = columns;
    }

    private List<Candidates> inputsOf(LogicalNode node) {
      Set<Column> read = new HashSet<>(columns);
      node.expressions().forEach(expression -> expression.forEachColumn(read::add));
      return mapAll(node.inputs(), input -> plan(input, read));
    }

    private Candidates joined(LogicalNode join) {
      Candidates result = joins.plan(join, ImmutableSet.copyOf(columns));
      for (Candidate rows : List.copyOf(result.all())) {
        Candidate merged = planning.orders().onSortedInputs(rows);
        if (merged != null && merged.cost() < rows.cost()) {
          result.offer(merged);
        }
      }
      return result;
    }

    private Candidates noneYet(LogicalNode node, List<Candidates> below) {
      return new Candidates(planning.estimate(node, mapAll(below, Candidates::estimate)));
    }

    /** An operator that runs wherever its input is or, if it has keys, wherever equal ones meet. */
    private Candidates onInput(LogicalNode node, Operator operator, @Nullable List<Column> keys) {
      List<Candidates> below = inputsOf(node);
      Candidates result = noneYet(node, below);
      Output output = Output.of(columns, result.estimate());
      // The copies of a replicated row must not differ, and only rows are sure to be counted once.
      boolean takesCopies = keys == null && !node.isVolatile();
      for (Candidate rows : takesCopies ? below.get(0).all() : below.get(0).unreplicated()) {
        for (Candidate placed : keys == null ? List.of(rows) : together(rows, keys)) {
          Candidate plain =
              keys == null
                  ? pricer.then(placed, operator, output)
                  : pricer.onGroups(placed, operator, output, below.get(0).estimate());
          result.offer(
              plain, node instanceof Window ? planning.orders().onSortedInput(plain) : null);
        }
      }
      return result;
    }

    @Override
    public Candidates scan(Scan scan) {
      return ScanPlanner.plan(planning, requireNonNull(inputs.reads().get(scan)), scan, columns);
    }

    @Override
    public Candidates inlineRows(InlineRows rows) {
      Candidates result = noneYet(rows, List.of());
      Operator operator = new Operator.InlineRows(rows.columns().asList(), rows.rows());
      Output output = Output.of(columns, result.estimate());
      planning
          .targets()
          .copies()
          .forEach(copies -> result.offer(pricer.leaf(operator, copies, output)));
      return result;
    }

    @Override
    public Candidates filter(Filter filter) {
      TableRead read = inputs.reads().get(filter);
      if (read != null) {
        return ScanPlanner.plan(planning, read, filter, columns);
      }
      return JoinPlanner.takes(filter)
          ? joins.plan(filter, ImmutableSet.copyOf(columns))
          : onInput(
              filter, new Operator.Filter(FilterOrder.cheapestFirst(filter.condition())), null);
    }

    @Override
    public Candidates project(Project project) {
      return onInput(project, new Operator.Project(project.assignments()), null);
    }

    /** A temp stays where its cheapest plan leaves it. */
    @Override
    public Candidates cteReference(CteReference reader) {
      Candidates computed =
          plan(reader.input(), requireNonNull(inputs.tempColumns().get(reader.input())));
      Candidate rows = computed.cheapest();
      Candidate temp =
          temps.computeIfAbsent(
              reader.input(),
              unused -> pricer.then(rows, new Operator.Temp(reader.name()), rows.output()));
      Candidates result = noneYet(reader, List.of(computed));
      result.offer(
          pricer.then(
              temp,
              new Operator.TempScan(Candidate.UNCUT, reader.outputs(), reader.sources()),
              Output.of(columns, result.estimate())));
      return result;
    }

    @Override
    public Candidates innerJoin(InnerJoin join) {
      return joined(join);
    }

    @Override
    public Candidates join(Join join) {
      return joined(join);
    }

    @Override
    public Candidates aggregate(Aggregate aggregate) {
      return AggregatePlanner.plan(planning, aggregate, inputsOf(aggregate).get(0), columns);
    }

    @Override
    public Candidates window(Window window) {
      return onInput(
          window,
          new Operator.Window(window.partition(), window.order(), window.calls()),
          window.partition());
    }

    /**
     * Either each input is at its cheapest, or all lie alike, so that the union keeps their key.
     */
    @Override
    public Candidates setOperation(SetOperation union) {
      checkArgument(union.isBagUnion(), "only a bag union is left after normalizing");
      List<Candidates> below = inputsOf(union);
      Candidates result = noneYet(union, below);
      Output output = Output.of(columns, result.estimate());
      Operator operator = new Operator.Union(union.outputs(), union.sources());
      result.offer(
          pricer.derive(operator, mapAll(below, Candidates::cheapest), output, Origin.Step.OWN));
      for (Candidate first : below.get(0).unreplicated()) {
        Distribution shared = first.distribution().through(union.outputs(), union.sources().get(0));
        List<Candidate> aligned = new ArrayList<>();
        for (int i = 0; i < below.size() && aligned.size() == i; i++) {
          List<Column> sources = union.sources().get(i);
          below.get(i).all().stream()
              .filter(rows -> rows.distribution().through(union.outputs(), sources).equals(shared))
              .findFirst()
              .ifPresent(aligned::add);
        }
        if (aligned.size() == below.size()) {
          result.offer(pricer.derive(operator, aligned, output, Origin.Step.OWN));
        }
      }
      return result;
    }

    @Override
    public Candidates division(Division division) {
      throw new IllegalArgumentException("no division is left after normalizing");
    }

    @Override
    public Candidates sort(Sort sort) {
      return SortPlanner.plan(planning, sort, inputsOf(sort).get(0), columns);
    }

    @Override
    public Candidates groupLimit(GroupLimit limit) {
      return GroupLimitPlanner.plan(planning, limit, inputsOf(limit).get(0), columns);
    }

    @Override
    public Candidates genericLimit(GenericLimit limit) {
      return SortPlanner.plan(planning, limit, inputsOf(limit).get(0), columns);
    }

    @Override
    public Candidates generate(Generate generate) {
      return onInput(generate, new CallOperator.Generate(generate.call()), null);
    }

    @Override
    public Candidates recursion(Recursion recursion) {
      List<ImmutableList<Column>> sources = recursion.union().sources();
      RecursionPlanner loop =
          new RecursionPlanner(
              planning, recursion, plan(recursion.anchor(), ImmutableSet.copyOf(sources.get(0))));
      // A variant may have another anchor, on whose size the plans of the step rest.
      if (loops.put(recursion.label(), loop) != null) {
        for (LogicalNode node :
            keepIf(
                Subplans.nodes(recursion.step()),
                part -> Recursion.readBy(part).contains(recursion.label()))) {
          planned.remove(node);
          temps.remove(node);
        }
      }
      return loop.plan(plan(recursion.step(), ImmutableSet.copyOf(sources.get(1))), columns);
    }

    @Override
    public Candidates workingTable(WorkingTable table) {
      return requireNonNull(loops.get(table.label())).plan(table, columns);
    }

    @Override
    public Candidates barrier(Barrier barrier) {
      Set<Column> needed = ImmutableSet.copyOf(columns);
      if (outside != null) {
        Candidates input = outside.plan(barrier.input(), needed);
        Candidates fetched = new Candidates(input.estimate());
        input
            .unreplicated()
            .forEach(rows -> fetched.offer(on(planning.targets().gathers().get(0), rows)));
        return fetched;
      }
      if (!CallerBarriers.needsCaller(barrier.input())) {
        return plan(barrier.input(), needed);
      }
      Partitioning caller =
          planning.topology().single(Caller.machine(planning.topology().cluster()));
      OperatorPlanner inside = new OperatorPlanner(planning.confinedTo(caller), inputs);
      inside.outside = OperatorPlanner.this;
      inside.loops.putAll(loops);
      return inside.plan(barrier.input(), needed);
    }

    private Candidate on(Partitioning machine, Candidate rows) {
      return rows.partitioning() == machine ? rows : pricer.sent(rows, machine, ImmutableList.of());
    }

    @Override
    public Candidates foreign(Foreign foreign) {
      Operator operator =
          new CallOperator.Foreign(
              foreign.operator(), foreign.keys(), foreign.arguments(), foreign.results());
      if (foreign.inputs().size() == 1) {
        return onInput(foreign, operator, foreign.isPerRow() ? null : foreign.keys());
      }
      List<Candidates> below = inputsOf(foreign);
      Candidates result = noneYet(foreign, below);
      Output output = Output.of(columns, result.estimate());
      for (Partitioning machine : planning.targets().gathers()) {
        List<Candidate> gathered =
            mapAll(
                below,
                input ->
                    Collections.min(
                        mapAll(input.unreplicated(), rows -> on(machine, rows)),
                        Comparator.comparingDouble(Candidate::cost)));
        result.offer(
            below.isEmpty()
                ? pricer.leaf(operator, machine, output)
                : pricer.derive(operator, gathered, output, Origin.Step.OWN));
      }
      return result;
    }
  }
}
