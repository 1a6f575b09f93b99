package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.WindowCall;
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
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Drops the columns that nothing reads, and the joins that only add such columns. A column is made
 * in one place and read only above it, so one set that grows on the way down serves the whole tree.
 */
final class PruneColumns implements LogicalNode.Visitor<LogicalNode> {
  private final Set<Column> needed;

  private PruneColumns(List<Column> needed) {
    this.needed = new HashSet<>(needed);
  }

  static LogicalNode apply(LogicalNode root, RuleContext context) {
    return Subplans.ifChanged(root, root.accept(new PruneColumns(context.neededOf(root))));
  }

  private LogicalNode descend(LogicalNode node) {
    for (Expression expression : node.expressions()) {
      expression.forEachColumn(needed::add);
    }
    return node.mapInputs(input -> input.accept(this));
  }

  private List<Integer> neededPositions(List<Column> columns) {
    return IntStream.range(0, columns.size())
        .filter(i -> needed.contains(columns.get(i)))
        .boxed()
        .toList();
  }

  @Override
  public LogicalNode scan(Scan scan) {
    ImmutableMap.Builder<Column, Integer> read = ImmutableMap.builder();
    scan.positions()
        .forEach(
            (column, position) -> {
              if (needed.contains(column)) {
                read.put(column, position);
              }
            });
    return new Scan(scan.table(), scan.alias(), read.buildOrThrow());
  }

  @Override
  public LogicalNode inlineRows(InlineRows rows) {
    List<Column> header = rows.columns().asList();
    List<Integer> kept = neededPositions(header);
    return new InlineRows(
        mapAll(kept, header::get), mapAll(rows.rows(), row -> mapAll(kept, row::get)));
  }

  @Override
  public LogicalNode cteReference(CteReference reference) {
    List<Integer> kept = neededPositions(reference.outputs());
    return new CteReference(
        reference.input(),
        reference.name(),
        mapAll(kept, reference.sources()::get),
        mapAll(kept, reference.outputs()::get));
  }

  @Override
  public LogicalNode project(Project project) {
    List<Assignment> kept =
        keepIf(project.assignments(), assignment -> needed.contains(assignment.column()));
    return kept.isEmpty()
        ? project.input().accept(this)
        : descend(new Project(project.input(), kept));
  }

  @Override
  public LogicalNode join(Join join) {
    boolean keepsLeftAsItIs =
        join.kind() == JoinKind.MARK
            || join.kind() == JoinKind.SINGLE
            || join.kind() == JoinKind.LEFT;
    boolean isUnread =
        keepsLeftAsItIs
            && !needed.contains(join.mark())
            && Collections.disjoint(needed, join.right().columns());
    return isUnread && (join.kind() != JoinKind.LEFT || join.matchesAtMostOnce())
        ? join.left().accept(this)
        : descend(join);
  }

  @Override
  public LogicalNode aggregate(Aggregate aggregate) {
    List<AggregateCall> kept = keepIf(aggregate.calls(), call -> needed.contains(call.column()));
    return kept.isEmpty() && aggregate.keys().isEmpty()
        ? InlineRows.oneRow()
        : descend(new Aggregate(aggregate.input(), aggregate.keys(), kept));
  }

  @Override
  public LogicalNode window(Window window) {
    List<WindowCall> kept = keepIf(window.calls(), call -> needed.contains(call.column()));
    return kept.isEmpty()
        ? window.input().accept(this)
        : descend(new Window(window.input(), window.partition(), window.order(), kept));
  }

  @Override
  public LogicalNode setOperation(SetOperation union) {
    List<Integer> kept = neededPositions(union.outputs());
    return descend(
        SetOperation.unionAll(
            union.inputs(),
            mapAll(union.sources(), sources -> mapAll(kept, sources::get)),
            mapAll(kept, union.outputs()::get)));
  }

  @Override
  public LogicalNode filter(Filter filter) {
    // Pruning can bring two filters together, and a scan takes only one.
    return Filter.of(descend(filter).input(), Junction.conjuncts(filter.condition()));
  }

  @Override
  public LogicalNode innerJoin(InnerJoin join) {
    LogicalNode fewer = RemoveKeyJoins.apply(join, needed);
    return fewer == join ? descend(join) : fewer.accept(this);
  }

  @Override
  public LogicalNode groupLimit(GroupLimit limit) {
    return descend(limit);
  }

  @Override
  public LogicalNode genericLimit(GenericLimit limit) {
    return descend(limit);
  }

  @Override
  public LogicalNode generate(Generate generate) {
    return descend(generate);
  }

  @Override
  public LogicalNode recursion(Recursion recursion) {
    return descend(recursion);
  }

  @Override
  public LogicalNode workingTable(WorkingTable table) {
    return table;
  }

  @Override
  public LogicalNode division(Division division) {
    return descend(division);
  }

  @Override
  public LogicalNode barrier(Barrier barrier) {
    return descend(barrier);
  }

  @Override
  public LogicalNode foreign(Foreign foreign) {
    return descend(foreign);
  }

  @Override
  public LogicalNode sort(Sort sort) {
    return descend(sort);
  }
}
