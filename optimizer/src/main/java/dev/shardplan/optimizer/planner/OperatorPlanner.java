package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Rivals;
import dev.shardplan.optimizer.join.JoinPlanner;
import dev.shardplan.optimizer.rewrite.PlannedSizes;
import java.util.ArrayList;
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
final class OperatorPlanner implements PlannedSizes {
  private final Planning planning;
  private final Map<LogicalNode, Candidates> planned = new LinkedHashMap<>();
  private final Map<LogicalNode, Candidate> temps = new HashMap<>();
  private final LeafPlanner leaves;
  private final JoinPlanner joins;
  private Survey survey;

  /** Those of the surveyed query's operators, from the leaves up; empty until one is asked for. */
  private final List<RelationEstimate> estimates = new ArrayList<>();

  /** While an operator in the caller's process is planned, the planner of all around it. */
  private @Nullable OperatorPlanner outside;

  OperatorPlanner(Planning planning, Survey survey) {
    this.planning = planning;
    this.survey = survey;
    this.leaves = new LeafPlanner(planning);
    this.joins = new JoinPlanner(planning, this::plan);
  }

  /** The ways to have the surveyed query's result on one machine. */
  List<Candidate> planResult(Survey query, Set<Column> outputs) {
    survey = query;
    estimates.clear();
    List<Candidate> gathered = new ArrayList<>();
    for (Candidate rows : plan(query.root(), outputs).unreplicated()) {
      gathered.addAll(
          rows.layout().isSingle()
              ? List.of(rows)
              : mapAll(
                  planning.sites().gathers(),
                  machine -> rows.sentTo(machine, ImmutableList.of(), planning.model())));
    }
    return gathered;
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

  /**
   * The estimate of the lowest operator that has the column, or null if it is no logical
   * operator's.
   */
  @Nullable RelationEstimate originOf(Column column) {
    if (estimates.isEmpty()) {
      addEstimates(survey.root(), new HashSet<>());
    }
    for (RelationEstimate estimate : estimates) {
      if (estimate.columns().containsKey(column)) {
        return estimate;
      }
    }
    return null;
  }

  private void addEstimates(LogicalNode node, Set<LogicalNode> seen) {
    if (seen.add(node)) {
      node.inputs().forEach(input -> addEstimates(input, seen));
      estimateOf(node).ifPresent(estimates::add);
    }
  }

  /** The needed columns may include others' than this node's. */
  private Candidates plan(LogicalNode node, Set<Column> needed) {
    List<Column> columns = keepIf(node.columns(), needed::contains);
    Candidates known = planned.get(node);
    if (known == null || !isFor(known, columns)) {
      known =
          JoinPlanner.takes(node)
              ? joins.plan(node, ImmutableSet.copyOf(columns))
              : planAnew(node, columns);
      planned.put(node, known);
      Rivals rivals = planning.progress().rivals();
      if (rivals != null) {
        rivals.add(known);
      }
    }
    return known;
  }

  private static boolean isFor(Candidates plans, List<Column> columns) {
    List<Column> given = plans.all().get(0).output().columns();
    return given.equals(columns)
        || (given.size() == columns.size() && new HashSet<>(given).containsAll(columns));
  }

  private Candidates planAnew(LogicalNode node, List<Column> columns) {
    if (outside != null && node instanceof Sort fence) {
      return CallerWork.fetched(
          outside.plan(fence.input(), ImmutableSet.copyOf(columns)), planning);
    }
    if (CallerWork.startsAt(node)) {
      return planAtCaller(node.input(), columns);
    }
    TableRead scan = survey.reads().get(node);
    if (scan != null) {
      return leaves.scan(scan, node, columns);
    }
    if (node instanceof InlineRows rows) {
      return leaves.inlineRows(rows, columns);
    }
    if (node instanceof Rename reader) {
      return readTemp(reader, columns);
    }
    Set<Column> read = new HashSet<>(columns);
    node.expressions().forEach(expression -> expression.forEachColumn(read::add));
    if (node instanceof SetOperation union) {
      return UnionPlanner.plan(
          planning, union, mapAll(node.inputs(), input -> plan(input, read)), columns);
    }
    Candidates input = plan(node.input(), read);
    if (node instanceof Filter filter) {
      return RowPlanner.filter(planning, filter, input, columns);
    }
    if (node instanceof Project project) {
      return RowPlanner.project(planning, project, input, columns);
    }
    if (node instanceof Aggregate aggregate) {
      return AggregatePlanner.plan(planning, aggregate, input, columns);
    }
    if (node instanceof Window window) {
      return OrderPlanner.window(planning, window, input, columns);
    }
    return OrderPlanner.sort(planning, (Sort) node, input, columns);
  }

  private Candidates planAtCaller(LogicalNode node, List<Column> columns) {
    OperatorPlanner inside =
        new OperatorPlanner(planning.confinedTo(CallerWork.site(planning)), survey);
    inside.outside = this;
    return inside.plan(node, ImmutableSet.copyOf(columns));
  }

  /** A temp stays where its cheapest plan leaves it. */
  private Candidates readTemp(Rename reader, List<Column> columns) {
    Candidates computed =
        plan(reader.input(), requireNonNull(survey.tempColumns().get(reader.input())));
    Candidate writer =
        temps.computeIfAbsent(
            reader.input(), unused -> computed.cheapest().keptAs(reader.name(), planning.model()));
    Candidates result =
        new Candidates(planning.estimate(reader, ImmutableList.of(computed.estimate())));
    result.offer(
        writer.readAs(
            reader.outputs(),
            reader.sources(),
            Output.of(columns, result.estimate()),
            planning.model()));
    return result;
  }
}
