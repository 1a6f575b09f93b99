package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import java.util.List;

/** Plans the operators that need rows in order: sorts, limits and windows. */
public final class OrderPlanner {
  private OrderPlanner() {}

  /**
   * The result is on one machine. Each machine may first sort, and send only the rows that can
   * matter.
   */
  static Candidates sort(Planning planning, Sort sort, Candidates input, List<Column> columns) {
    Candidates result = new Candidates(planning.estimate(sort, ImmutableList.of(input.estimate())));
    Output output = Output.of(columns, result.estimate());
    CostModel model = planning.model();
    for (Candidate rows : input.unreplicated()) {
      if (rows.layout().isSingle()) {
        result.offer(onOneMachine(rows, sort, output, model));
        continue;
      }
      Candidate first = firstRows(rows, sort, rows.output(), model);
      for (Layout machine : planning.sites().gathers()) {
        Candidate merged = first.mergedOn(machine, sort.keys(), model);
        result.offer(sort.dropsRows() ? limit(merged, sort, output) : merged);
        result.offer(
            onOneMachine(rows.sentTo(machine, ImmutableList.of(), model), sort, output, model));
      }
    }
    return result;
  }

  private static Candidate onOneMachine(Candidate rows, Sort sort, Output output, CostModel model) {
    if (sort.keys().isEmpty()) {
      return limit(rows, sort, output);
    }
    return sort.offset() > 0
        ? limit(firstRows(rows, sort, rows.output(), model), sort, output)
        : firstRows(rows, sort, output, model);
  }

  /** Each machine's first rows, as many as the offset and the limit together. */
  public static Candidate firstRows(Candidate rows, Sort sort, Output shape, CostModel model) {
    Output in = rows.output();
    Output output =
        shape.withRows(Math.min(in.rows(), (double) sort.end() * rows.spread().machines().size()));
    if (sort.keys().isEmpty()) {
      return sort.end() == Sort.NO_LIMIT
          ? rows
          : rows.then(new Operator.Limit(0, sort.end()), output, Candidate.Price.FREE);
    }
    return rows.then(
        new Operator.Sort(sort.keys(), sort.end()),
        output,
        (inputs, out, meter) ->
            model.sort(rows.spread(), in.rows(), in.width(), (double) sort.end(), meter));
  }

  private static Candidate limit(Candidate rows, Sort sort, Output output) {
    return rows.then(new Operator.Limit(sort.offset(), sort.limit()), output, Candidate.Price.FREE);
  }

  static Candidates window(
      Planning planning, Window window, Candidates input, List<Column> columns) {
    Candidates result =
        new Candidates(planning.estimate(window, ImmutableList.of(input.estimate())));
    Output output = Output.of(columns, result.estimate());
    CostModel model = planning.model();
    Operator operator = new Operator.Window(window.partition(), window.order(), window.calls());
    for (Candidate rows : input.unreplicated()) {
      boolean isInPlace = rows.distribution().keepsTogether(window.partition());
      for (Candidate whole :
          isInPlace
              ? List.of(rows)
              : mapAll(
                  planning.sites().targetsFor(window.partition()),
                  target -> rows.sentTo(target, window.partition(), model))) {
        result.offer(window(whole, operator, output, model));
      }
    }
    return result;
  }

  /** A window over rows whose partitions are whole. */
  public static Candidate window(Candidate rows, Operator window, Output output, CostModel model) {
    double width = rows.output().width();
    Candidate.Price calls = RowPlanner.price(rows, window, model);
    return rows.then(
        window,
        output,
        (inputs, out, meter) ->
            model.sort(rows.spread(), out.rows(), width, out.rows(), meter)
                + calls.seconds(inputs, out, meter));
  }
}
