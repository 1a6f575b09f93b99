package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ColumnStatistics.CommonValue;
import java.util.List;

/**
 * The values of a window function. Ranks count through each partition, so their spread is known.
 */
final class RankEstimates {
  private static final double MOST_RANK = 1e18;

  private RankEstimates() {}

  static ColumnEstimate of(WindowCall call, Window window, RelationEstimate input) {
    double partitions = input.groups(window.partition());
    double rows = Math.min(input.rows() / partitions, MOST_RANK);
    ColumnEstimate unknown =
        ColumnEstimate.unknown(
            call.column().type(), call.arguments().isEmpty() ? rows : input.rows());
    if (!Functions.standard().contains(call.function())) {
      return unknown;
    }
    return switch (call.function().name()) {
      case "row_number" -> counting(unknown, rows, 1);
      case "dense_rank" -> counting(unknown, peerGroups(window, input, partitions, rows), 1);
      case "rank" -> {
        double ranks = peerGroups(window, input, partitions, rows);
        yield counting(unknown, ranks, rows / ranks);
      }
      case "ntile" ->
          call.arguments().get(0) instanceof Literal literal
                  && literal.value() instanceof Long tiles
                  && tiles > 0
              ? counting(unknown, Math.min(rows, (double) tiles), 1)
              : unknown;
      case "percent_rank", "cume_dist" ->
          unknown.withValues(rows, ValueDistribution.of(null, List.of(), 1, List.of(0.0, 1.0)));
      default -> unknown;
    };
  }

  /** How many different values of the order a partition has. */
  private static double peerGroups(
      Window window, RelationEstimate input, double partitions, double rows) {
    List<Column> order =
        keepIf(SortKey.columnsOf(window.order()), key -> !window.partition().contains(key));
    double values = input.groups(order);
    double kept =
        ColumnEstimate.unknown(Type.BIGINT, values)
            .sampled(input.rows(), 1 / partitions)
            .distinct();
    return Math.max(1, Math.min(rows, kept));
  }

  /** So many equally frequent values, from 1 on and a step apart. */
  private static ColumnEstimate counting(ColumnEstimate estimate, double values, double step) {
    long second = 1 + Math.round(step);
    long last = Math.max(second, Math.round(1 + (values - 1) * step));
    return estimate.withValues(
        values,
        ValueDistribution.between(new Object[] {second, last}, new double[] {0, 1})
            .withCommon(List.of(new CommonValue(1L, 1)), values));
  }
}
