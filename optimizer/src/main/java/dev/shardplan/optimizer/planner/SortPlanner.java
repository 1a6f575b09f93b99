package dev.shardplan.optimizer.planner;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Slice;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Engine;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.OrderedShards;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.FirstRows;
import dev.shardplan.optimizer.physical.IndexOrders;
import dev.shardplan.optimizer.physical.Orders;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import dev.shardplan.optimizer.physical.WantedOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans a sort or a limit, whose result is on one machine. */
public final class SortPlanner {
  private final Pricer pricer;
  private final Sort sort;
  private final Output output;

  /** The counts of a generic plan, for which the sort's are only assumed. */
  private final @Nullable Slice slice;

  private SortPlanner(Pricer pricer, Sort sort, @Nullable Slice slice, Output output) {
    this.slice = slice;
    this.pricer = pricer;
    this.sort = sort;
    this.output = output;
  }

  /** Each machine may first sort, and send only the rows that can matter. */
  static Candidates plan(
      PlanningContext planning, LogicalNode node, Candidates input, List<Column> columns) {
    Sort sort = node instanceof GenericLimit generic ? generic.assumed() : (Sort) node;
    Candidates result = new Candidates(planning.estimate(sort, ImmutableList.of(input.estimate())));
    Pricer pricer = planning.pricer();
    SortPlanner planner =
        new SortPlanner(
            pricer,
            sort,
            node instanceof GenericLimit generic ? generic.slice() : null,
            Output.of(columns, result.estimate()));
    for (Candidate all : input.unreplicated()) {
      planner.offerFromIndex(all, planning, result);
      Candidate rows =
          planning.engine().has(Engine.Extra.ORDERED_SHARDS) ? planner.firstShards(all) : all;
      Candidate sorted =
          sort.keys().isEmpty() || planner.slice != null || !Orders.mayHaveOrder(all)
              ? null
              : planning.orders().provided(all, WantedOrder.exactly(sort.keys()));
      sorted = sorted != null && sorted.order().size() >= sort.keys().size() ? sorted : null;
      if (rows.partitioning().isSingle()) {
        result.offer(
            planner.onOneMachine(rows),
            sorted == null || !sort.dropsRows() ? sorted : planner.limit(sorted, false));
        continue;
      }
      Candidate first = planner.firstRows(rows, rows.output());
      for (Partitioning machine : planning.targets().gathers()) {
        Candidate merged = pricer.sent(first, machine.merging(sort.keys()), machine);
        result.offer(
            sort.dropsRows() ? planner.limit(merged, first != rows) : merged,
            sorted == null || sort.dropsRows()
                ? null
                : pricer.sent(sorted, machine.merging(sort.keys()), machine));
        // A limit on each machine is what lets it stop early, though the search does not see that.
        if (rows == all && (!sort.keys().isEmpty() || first == rows)) {
          result.offer(planner.onOneMachine(pricer.sent(rows, machine, ImmutableList.of())));
        }
      }
    }
    return result;
  }

  /** Each machine reads an index in the sort's order, and stops after the rows that can matter. */
  private void offerFromIndex(Candidate all, PlanningContext planning, Candidates result) {
    Candidate rows =
        sort.keys().isEmpty() || sort.limit() == Sort.NO_LIMIT
            ? null
            : IndexOrders.sorted(all, sort.keys());
    if (rows == null) {
      return;
    }
    boolean isLast = rows.partitioning().isSingle() && sort.offset() == 0;
    Candidate first =
        FirstRows.anticipated(firstRows(rows, isLast ? output : rows.output()), planning.engine());
    if (rows.partitioning().isSingle()) {
      result.offer(isLast ? first : limit(first, true));
      return;
    }
    for (Partitioning machine : planning.targets().gathers()) {
      result.offer(limit(pricer.sent(first, machine.merging(sort.keys()), machine), true));
    }
  }

  private Candidate firstShards(Candidate rows) {
    return slice == null
            && sort.limit() != Sort.NO_LIMIT
            && rows.operator() instanceof Operator.Scan scan
            && OrderedShards.follow(sort.keys(), scan)
        ? pricer.then(
            rows,
            new LimitOperator.FirstShards(sort.end(), sort.keys().get(0).descending()),
            rows.output())
        : rows;
  }

  private Candidate onOneMachine(Candidate rows) {
    if (sort.keys().isEmpty()) {
      return limit(rows, false);
    }
    return sort.offset() > 0
        ? limit(firstRows(rows, rows.output()), true)
        : firstRows(rows, output);
  }

  /** Each machine's first rows, as many as the offset and the limit together. */
  private Candidate firstRows(Candidate rows, Output shape) {
    if (sort.keys().isEmpty() && sort.end() == Sort.NO_LIMIT) {
      return rows;
    }
    return pricer.then(
        rows,
        slice != null
            ? new LimitOperator.GenericLimit(sort.keys(), slice, true)
            : sort.keys().isEmpty()
                ? new Operator.Limit(0, sort.end())
                : new Operator.Sort(sort.keys(), sort.end()),
        shape.withRows(rowsKept(rows, sort.end())));
  }

  /** How many rows are left when each machine keeps so many. */
  public static double rowsKept(Candidate rows, long most) {
    return Math.min(rows.output().rows(), (double) most * rows.spread().machines().size());
  }

  private Candidate limit(Candidate rows, boolean isLaterPhase) {
    Operator limit =
        slice != null
            ? new LimitOperator.GenericLimit(ImmutableList.of(), slice, false)
            : new Operator.Limit(sort.offset(), sort.limit());
    return isLaterPhase ? pricer.laterPhase(rows, limit, output) : pricer.then(rows, limit, output);
  }
}
