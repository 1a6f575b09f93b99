package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Engine;
import java.util.ArrayList;
import java.util.List;

/**
 * Prices what runs below a limit for the rows that the limit takes. Rows are taken to pass filters
 * and to find partners evenly, so a tenth of an operator's rows needs a tenth of each input that it
 * streams.
 */
public final class FirstRows {
  private final double startScan;

  private FirstRows(double startScan) {
    this.startScan = startScan;
  }

  public static Candidate apply(Candidate root, Engine engine) {
    FirstRows first = new FirstRows(engine.seconds(Engine.Rate.START_SCAN));
    return root.rewrite(
        (before, node) -> {
          double share = shareRead(node);
          if (!(share < 1)) {
            return node;
          }
          Candidate input = first.inPart(node.input(), share);
          return node.with(
              List.of(input),
              node.operator() instanceof LimitOperator.FirstShards
                  ? input.output()
                  : node.output());
        });
  }

  /** The same operator, at the cost that {@link #apply} will give it, so that it can compete. */
  public static Candidate anticipated(Candidate limit, Engine engine) {
    double share = shareRead(limit);
    return share < 1
        ? limit.saving(
            limit.input().cost()
                - new FirstRows(engine.seconds(Engine.Rate.START_SCAN))
                    .inPart(limit.input(), share)
                    .cost())
        : limit;
  }

  private static double shareRead(Candidate node) {
    Operator operator = LimitOperator.plainOf(node.operator());
    if (operator instanceof Operator.Limit limit) {

      return ((double) limit.offset() + (double) limit.limit())
          * node.spread().machines().size()
          / node.input().output().rows();
    }
    if (operator instanceof Operator.Sort sort
        && IndexOrders.arriveSorted(node.input(), sort.keys())) {
      return (double) sort.limit() * node.spread().machines().size() / node.input().output().rows();
    }
    if (operator instanceof LimitOperator.FirstShards first
        && node.input().operator() instanceof Operator.Scan scan
        && !scan.shards().isEmpty()) {
      double ofMachine = Math.ceil((double) scan.shards().size() / node.spread().machines().size());
      return Math.ceil((double) first.rows() * scan.shards().size() / node.input().output().rows())
          / ofMachine;
    }
    return 1;
  }

  private Candidate inPart(Candidate node, double share) {
    Operator operator = node.operator();
    Output fewer = node.output().withRows(Math.max(1, node.output().rows() * share));
    if (operator instanceof Operator.Scan) {
      return node.readInPart(share, Math.min(startScan, node.cost()), fewer);
    }
    if (operator instanceof Operator.Join join
        && join.algorithm() == Operator.JoinAlgorithm.LOOKUP) {
      return IndexOrders.streamedInput(node) < 0
          ? node
          : node.with(mapAll(node.inputs(), input -> inPart(input, share)), fewer);
    }
    if (operator instanceof Operator.Join join
        && join.algorithm() != Operator.JoinAlgorithm.MERGE
        && (join.build() == Operator.Side.RIGHT || join.kind() == JoinKind.INNER)) {
      List<Candidate> inputs = new ArrayList<>(node.inputs());
      int probe = join.build() == Operator.Side.RIGHT ? 0 : 1;
      inputs.set(probe, inPart(inputs.get(probe), share));
      return node.with(inputs, fewer);
    }
    if (operator instanceof Operator.TempScan) {
      return node.with(node.inputs(), fewer);
    }
    // A send between two stages runs to its end on many engines, so it ends the saving.
    boolean streams =
        operator instanceof Operator.Filter
            || operator instanceof Operator.Project
            || operator instanceof CallOperator.Generate
            || operator instanceof Operator.Union;
    return streams ? node.with(mapAll(node.inputs(), input -> inPart(input, share)), fewer) : node;
  }
}
