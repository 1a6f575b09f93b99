package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a recursion as a loop. Its working table may lie on one machine or be hashed on any one
 * column, and the search of the step picks among those. The anchor's rows and the step's are then
 * brought there, which also lets equal rows meet.
 *
 * <p>The step is planned once, on the rows of all rounds together. So a table that does not change
 * is read and sent once in its price, and it is kept where it arrives.
 */
final class RecursionPlanner {
  private final PlanningContext planning;
  private final Pricer pricer;
  private final Recursion recursion;
  private final Candidates anchor;

  RecursionPlanner(PlanningContext planning, Recursion recursion, Candidates anchor) {
    if (!planning.engine().temps()) {
      throw new UnsupportedQueryException("on an engine without temps, recursion");
    }
    this.planning = planning;
    this.pricer = planning.pricer();
    this.recursion = recursion;
    this.anchor = anchor;
  }

  Candidates plan(WorkingTable table, List<Column> columns) {
    RelationEstimate first =
        anchor.estimate().renamed(recursion.union().sources().get(0), table.outputs());
    Candidates result = new Candidates(planning.estimate(table, List.of(first)));
    Output output = Output.of(columns, result.estimate());
    planning
        .targets()
        .gathers()
        .forEach(machine -> result.offer(scan(table, machine, List.of(), output)));
    // Of columns that are as good for the step, that with the most values spreads the rows best.
    for (Column key :
        ImmutableList.sortedCopyOf(
            Comparator.comparingDouble(column -> -first.column(column).distinct()),
            keepIf(table.outputs(), column -> column.type().isOrdered()))) {
      planning
          .targets()
          .shuffles()
          .forEach(target -> result.offer(scan(table, target, List.of(key), output)));
    }
    return result;
  }

  private Candidate scan(
      WorkingTable table, Partitioning target, List<Column> keys, Output output) {
    Operator.Send send = target.send(keys, null);
    return pricer.derive(
        new LoopOperator.WorkingScan(
            table.label(),
            table.outputs(),
            send.targets(),
            send.keys().isEmpty() ? ImmutableList.of() : ImmutableList.copyOf(keys)),
        List.of(),
        output,
        Origin.Step.OWN);
  }

  Candidates plan(Candidates step, List<Column> columns) {
    Candidates result =
        new Candidates(planning.estimate(recursion, List.of(anchor.estimate(), step.estimate())));
    SetOperation union = recursion.union();
    Operator loop =
        new LoopOperator.Loop(
            recursion.label(),
            new Operator.Union(union.outputs(), union.sources()),
            recursion.all(),
            planning.engine().rounds());
    for (Candidate rows : step.unreplicated()) {
      LoopOperator.WorkingScan working = workingScanIn(rows);
      Candidate first =
          Collections.min(
              mapAll(anchor.unreplicated(), own -> placed(own, working, 0)),
              Comparator.comparingDouble(Candidate::cost));
      result.offer(
          pricer.derive(
              loop,
              List.of(first, keepingInvariants(placed(rows, working, 1))),
              Output.of(columns, result.estimate()),
              Origin.Step.OWN));
    }
    return result;
  }

  /** Null if the step was found to be empty. */
  private LoopOperator.@Nullable WorkingScan workingScanIn(Candidate step) {
    for (Candidate node : step.nodes()) {
      if (node.operator() instanceof LoopOperator.WorkingScan scan
          && scan.label() == recursion.label()) {
        return scan;
      }
    }
    return null;
  }

  /** The rows of one of the loop's inputs, where its working table is. */
  private Candidate placed(Candidate rows, LoopOperator.@Nullable WorkingScan working, int input) {
    Partitioning target =
        working == null
            ? planning.targets().gathers().get(0)
            : planning.topology().after(working.asSend());
    List<Column> keys =
        working == null
            ? List.of()
            : mapAll(
                working.keys(),
                key -> recursion.union().sources().get(input).get(working.outputs().indexOf(key)));
    return rows.partitioning() == target
            && rows.distribution().keepsTogether(keys)
            && rows.distribution().keys().size() == keys.size()
        ? rows
        : pricer.sent(rows, target, keys);
  }

  /** The step, with each largest part that is the same in all rounds kept from the first. */
  private Candidate keepingInvariants(Candidate step) {
    Set<Candidate> changing = new HashSet<>();
    return step.rewrite(
        (before, node) -> {
          if (node.operator() instanceof LoopOperator.WorkingScan scan
              && scan.label() == recursion.label()) {
            changing.add(before);
            // A new candidate has no runners-up, which might look for the working table elsewhere.
            return pricer.derive(scan, List.of(), node.output(), Origin.Step.OWN);
          }
          if (!Iterables.any(before.inputs(), changing::contains)) {
            return node;
          }
          changing.add(before);
          return node.with(
              IntStream.range(0, node.inputs().size())
                  .mapToObj(
                      i ->
                          changing.contains(before.inputs().get(i))
                              ? node.inputs().get(i)
                              : kept(node.inputs().get(i)))
                  .toList(),
              node.output());
        });
  }

  private Candidate kept(Candidate rows) {
    Operator operator = rows.operator();
    if ((operator instanceof Operator.Scan scan && !scan.lookupKeys().isEmpty())
        || operator instanceof Operator.TempScan
        || operator instanceof Operator.InlineRows
        || operator instanceof LoopOperator.Materialize
        || operator instanceof LoopOperator.WorkingScan) {
      return rows;
    }
    // Heavy keys must go straight into their join, and a volatile call must give new values.
    boolean isLower =
        rows.hasHeavyKeys()
            || operator instanceof Operator.Send
            || Iterables.any(
                rows.nodes(),
                node -> Iterables.any(node.operator().expressions(), Expression::isVolatile));
    return isLower
        ? rows.with(mapAll(rows.inputs(), this::kept), rows.output())
        : pricer.then(rows, new LoopOperator.Materialize(), rows.output());
  }
}
