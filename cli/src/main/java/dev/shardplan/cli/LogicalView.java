package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import java.util.ArrayList;
import java.util.List;

/**
 * An optimized plan as logical operators, to be shown and not run: its order of work, without
 * machines and algorithms.
 */
final class LogicalView implements Operator.Visitor<LogicalNode> {
  private final List<LogicalNode> fragments;
  private final List<LogicalNode> inputs;

  private LogicalView(List<LogicalNode> fragments, List<LogicalNode> inputs) {
    this.fragments = fragments;
    this.inputs = inputs;
  }

  static LogicalPlan of(Plan plan) {
    List<LogicalNode> fragments = new ArrayList<>();
    plan.fragments().forEach(fragment -> fragments.add(of(fragment.root(), fragments)));
    return new LogicalPlan(
        fragments.get(plan.result().id()),
        plan.result().root().operator() instanceof Sink.Write write
            ? mapAll(
                write.row().entrySet(),
                value ->
                    new LogicalPlan.Output(
                        write.table().columns().get(value.getKey()).name(), value.getValue()))
            : plan.outputs());
  }

  private static LogicalNode of(PhysicalNode node, List<LogicalNode> fragments) {
    return node.operator()
        .accept(new LogicalView(fragments, mapAll(node.inputs(), input -> of(input, fragments))));
  }

  @Override
  public LogicalNode scan(Operator.Scan scan) {
    return Filter.of(
        new Scan(scan.table(), scan.alias(), scan.positions()), List.of(scan.filter()));
  }

  @Override
  public LogicalNode inlineRows(Operator.InlineRows rows) {
    return new InlineRows(rows.header(), rows.rows());
  }

  @Override
  public LogicalNode filter(Operator.Filter filter) {
    return Filter.of(inputs.get(0), List.of(filter.condition()));
  }

  @Override
  public LogicalNode project(Operator.Project project) {
    return Project.of(inputs.get(0), project.assignments());
  }

  @Override
  public LogicalNode join(Operator.Join join) {
    Expression condition = join.condition();
    return join.kind() == JoinKind.INNER
        ? new InnerJoin(inputs, condition)
        : new Join(join.kind(), inputs.get(0), inputs.get(1), condition, join.test(), join.mark());
  }

  @Override
  public LogicalNode aggregate(Operator.Aggregate aggregate) {
    return new Aggregate(inputs.get(0), aggregate.keys(), aggregate.calls());
  }

  @Override
  public LogicalNode window(Operator.Window window) {
    return new Window(inputs.get(0), window.partition(), window.order(), window.calls());
  }

  @Override
  public LogicalNode sort(Operator.Sort sort) {
    return new Sort(inputs.get(0), sort.keys(), 0, sort.limit());
  }

  /** A limit on sorted rows is one sort, or else the algebra would not say which rows it keeps. */
  @Override
  public LogicalNode limit(Operator.Limit limit) {
    return inputs.get(0) instanceof Sort sort
            && sort.offset() == 0
            && sort.limit() - limit.offset() >= limit.limit()
        ? new Sort(sort.input(), sort.keys(), limit.offset(), limit.limit())
        : new Sort(inputs.get(0), List.of(), limit.offset(), limit.limit());
  }

  /** The first phase is shown only where no later one follows. */
  @Override
  public LogicalNode genericLimit(LimitOperator.GenericLimit limit) {
    return !limit.isFirstPhase()
            && inputs.get(0) instanceof GenericLimit first
            && first.slice().equals(limit.slice())
        ? first
        : new GenericLimit(inputs.get(0), limit.keys(), limit.slice());
  }

  @Override
  public LogicalNode groupLimit(LimitOperator.GroupLimit limit) {
    return limit.on(inputs.get(0));
  }

  @Override
  public LogicalNode firstShards(LimitOperator.FirstShards shards) {
    return inputs.get(0);
  }

  @Override
  public LogicalNode generate(CallOperator.Generate generate) {
    return new Generate(inputs.get(0), generate.call());
  }

  @Override
  public LogicalNode loop(LoopOperator.Loop loop) {
    return new Recursion(
        loop.label(),
        loop.all(),
        new SetOperation(
            SetOperation.Kind.UNION, true, inputs, loop.union().sources(), loop.union().outputs()));
  }

  @Override
  public LogicalNode workingScan(LoopOperator.WorkingScan scan) {
    return new WorkingTable(scan.label(), scan.outputs());
  }

  @Override
  public LogicalNode materialize(LoopOperator.Materialize materialize) {
    return inputs.get(0);
  }

  @Override
  public LogicalNode union(Operator.Union union) {
    return SetOperation.unionAll(inputs, union.sources(), union.outputs());
  }

  @Override
  public LogicalNode send(Operator.Send send) {
    return inputs.get(0);
  }

  @Override
  public LogicalNode receive(Operator.Receive receive) {
    return fragments.get(receive.fragment());
  }

  @Override
  public LogicalNode temp(Operator.Temp temp) {
    return inputs.get(0);
  }

  @Override
  public LogicalNode tempScan(Operator.TempScan scan) {
    return new CteReference(fragments.get(scan.fragment()), "temp", scan.sources(), scan.outputs());
  }

  @Override
  public LogicalNode write(Sink.Write write) {
    return inputs.get(0);
  }

  @Override
  public LogicalNode store(Sink.Store store) {
    return inputs.get(0);
  }

  @Override
  public LogicalNode pushed(Operator.Pushed pushed) {
    return inputs.get(0);
  }
}
