package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Spread;
import java.util.Set;

/** What it costs to change the copies of a table. */
final class WritePrices {
  private WritePrices() {}

  /** To how many machines a send brings each row, beyond what its route says. */
  static double copiesSent(Operator.Send send) {
    if (!send.toCopies()) {
      return 1;
    }
    Set<String> targets = Set.copyOf(send.targets());
    return ((ClusterTable) requireNonNull(send.table()))
        .placement().shards().stream()
            .mapToInt(shard -> keepIf(shard.copies(), copy -> targets.contains(copy.name())).size())
            .max()
            .orElseThrow();
  }

  /** Each copy of a row is written, and found in each index. */
  static Price of(Sink.Write write, Candidate rows, CostModel model) {
    Spread on = rows.spread();
    double copies =
        rows.operator() instanceof Operator.Receive
            ? copiesSent((Operator.Send) rows.input().operator())
            : 1;
    int indexes = ((ClusterTable) write.table()).readableIndexes().size();
    return (in, out, meter) -> {
      Output changes = in.get(0).output();
      return model.write(on, changes.rows() * copies, changes.width(), meter)
          + model.seek(on, changes.rows() * copies * indexes, meter);
    };
  }
}
