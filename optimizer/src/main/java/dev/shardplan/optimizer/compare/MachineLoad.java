package dev.shardplan.optimizer.compare;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Machine;

/**
 * What a plan asks of one machine. An operator's price is its slowest machine's time; the others
 * are busy for less, by their share of the rows and their hardware.
 */
public record MachineLoad(
    Machine machine,
    double cpuSeconds,
    double diskSeconds,
    double networkSeconds,
    double sentBytes,
    double receivedBytes,
    double peakMemoryBytes) {
  /** The load of each of the cluster's machines, in its order. */
  public static ImmutableList<MachineLoad> of(Plan plan, Cluster cluster) {
    return new LoadTally(plan, cluster).loads();
  }

  /** The time that the machine is busy. For the rest of the plan's it waits for others. */
  public double seconds() {
    return cpuSeconds + diskSeconds + networkSeconds;
  }
}
