package dev.shardplan.optimizer.physical;

import dev.shardplan.cost.Meter;
import java.util.List;

/**
 * An operator's own price. It is asked for the number, again if sizes change, and for a winner's
 * breakdown.
 */
@FunctionalInterface
interface Price {
  Price FREE = (inputs, output, meter) -> 0;

  double seconds(List<Candidate> inputs, Output output, Meter meter);
}
