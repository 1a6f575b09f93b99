package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.search.Hint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that force a choice on the optimizer, or limit its time. */
final class SearchOptions {
  @Option(
      names = "--written-order",
      description = "Join the tables in the order in which they are written.")
  private boolean keepsWrittenOrder;

  @Option(
      names = "--join-order",
      paramLabel = "TABLE",
      split = ",",
      description = "Join these tables or aliases in this order.")
  private List<String> joinOrder = new ArrayList<>();

  @Option(
      names = "--broadcast",
      paramLabel = "TABLE",
      split = ",",
      description = "Copy this table to each machine of the input that it joins.")
  private List<String> broadcasts = new ArrayList<>();

  @Option(
      names = "--no-broadcast",
      paramLabel = "TABLE",
      split = ",",
      description = "Never copy this table to each machine for a join.")
  private List<String> noBroadcasts = new ArrayList<>();

  @Option(
      names = "--deadline",
      paramLabel = "MILLIS",
      description = "Search each query for this long at most, then finish greedily.")
  private @Nullable Long deadlineMillis;

  List<Hint> hints() {
    List<Hint> hints = new ArrayList<>();
    if (keepsWrittenOrder) {
      hints.add(Hint.writtenOrder());
    }
    if (!joinOrder.isEmpty()) {
      hints.add(Hint.joinOrder(mapAll(joinOrder, String::strip)));
    }
    broadcasts.forEach(table -> hints.add(Hint.broadcast(table.strip())));
    noBroadcasts.forEach(table -> hints.add(Hint.noBroadcast(table.strip())));
    return hints;
  }

  /** The optimizer with the deadline, but free to choose. */
  Optimizer limit(Optimizer optimizer) {
    if (deadlineMillis != null && deadlineMillis < 0) {
      throw new InvalidInputException("--deadline cannot be negative");
    }
    return deadlineMillis == null
        ? optimizer
        : optimizer.withDeadline(Duration.ofMillis(deadlineMillis));
  }

  /** The optimizer with the deadline and the forced choices, which no physical plan can take. */
  Optimizer applyTo(Optimizer optimizer, Query query) {
    Optimizer forced = limit(optimizer);
    for (Hint hint : hints()) {
      query.statementFor("forcing a choice");
      forced = forced.withHint(hint);
    }
    return forced;
  }
}
