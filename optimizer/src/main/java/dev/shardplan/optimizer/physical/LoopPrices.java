package dev.shardplan.optimizer.physical;

import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Spread;

/** What a loop costs beyond its step, whose own price is for the rows of all rounds. */
final class LoopPrices {
  private LoopPrices() {}

  /** It keeps each round's rows for the next, and starts the step's sends anew in each. */
  static Price ofLoop(LoopOperator.Loop loop, Spread on, CostModel model, Engine engine) {
    return (in, out, meter) -> {
      double width = in.get(1).output().width();
      return model.write(on, out.rows(), width, meter)
          + model.read(on, out.rows(), width, meter)
          + (loop.all()
              ? 0
              : model.aggregate(
                  on, out.rows(), loop.union().outputs().size(), out.rows(), width, meter))
          + (WorkingTable.EXPECTED_ROUNDS - 1.0)
              * repeatedSends(in.get(1))
              * engine.seconds(Engine.Rate.START_FRAGMENT);
    };
  }

  private static int repeatedSends(Candidate node) {
    if (node.operator() instanceof LoopOperator.Materialize
        || node.operator() instanceof Operator.TempScan) {
      return 0;
    }
    return (node.operator() instanceof Operator.Send ? 1 : 0)
        + node.inputs().stream().mapToInt(LoopPrices::repeatedSends).sum();
  }

  static Price ofKeeping(Spread on, CostModel model) {
    return (in, out, meter) ->
        model.write(on, out.rows(), out.width(), meter)
            + model.read(on, out.rows() * WorkingTable.EXPECTED_ROUNDS, out.width(), meter);
  }
}
