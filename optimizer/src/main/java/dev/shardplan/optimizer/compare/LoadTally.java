package dev.shardplan.optimizer.compare;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Doubles;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cost.Spread;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Divides each operator's price among its machines. Arrays are indexed as the cluster's machines.
 */
final class LoadTally {
  private final Plan plan;
  private final List<Machine> machines;
  private final Shares shares;
  private final double[] cpu;
  private final double[] disk;
  private final double[] network;
  private final double[] sent;
  private final double[] received;
  private final double[] peaks;

  LoadTally(Plan plan, Cluster cluster) {
    this.plan = plan;
    machines = cluster.machines();
    shares = new Shares(plan, cluster);
    cpu = new double[machines.size()];
    disk = cpu.clone();
    network = cpu.clone();
    sent = cpu.clone();
    received = cpu.clone();
    peaks = cpu.clone();
    for (Fragment fragment : plan.fragments()) {
      fragment.nodes().forEach(this::addTime);
      if (!(fragment.root().operator() instanceof Operator.Send)) {
        raise(peaks, peakMemory(fragment.root()));
      }
    }
  }

  ImmutableList<MachineLoad> loads() {
    return mapAll(
        machines,
        machine -> {
          int i = machine.index();
          return new MachineLoad(
              machine, cpu[i], disk[i], network[i], sent[i], received[i], peaks[i]);
        });
  }

  private void addTime(PhysicalNode node) {
    Estimate price = node.estimate();
    double[] work = byMachine(shares.of(node));
    if (node.operator() instanceof Operator.Send send) {
      work = addTraffic(work, shares.after(send), price);
    }
    boolean writes = node.operator() instanceof Operator.Temp;
    addScaled(cpu, price.cpuSeconds(), work, Hardware::cores);
    addScaled(disk, price.diskSeconds(), work, writes ? Hardware::diskWrite : Hardware::diskRead);
  }

  /** Gives the fraction of the rows that each machine packs or unpacks. */
  private double[] addTraffic(double[] before, Spread target, Estimate price) {
    double[] after = byMachine(target);
    double copies = Arrays.stream(after).sum();
    double[] out = new double[after.length];
    double[] in = new double[after.length];
    Arrays.setAll(out, i -> before[i] * (copies - after[i]));
    Arrays.setAll(in, i -> after[i] * (1 - before[i]));
    double moved = Arrays.stream(out).sum();
    double[] busier = out.clone();
    raise(busier, in);
    addScaled(network, price.networkSeconds(), moved > 0 ? busier : before, Hardware::network);
    for (int i = 0; i < out.length && moved > 0; i++) {
      sent[i] += price.networkBytes() * out[i] / moved;
      received[i] += price.networkBytes() * in[i] / moved;
      out[i] += in[i];
    }
    return out;
  }

  /** An operator holds its memory while any one of its inputs runs. A temp is complete before. */
  private double[] peakMemory(PhysicalNode node) {
    double[] held = new double[machines.size()];
    if (!(node.operator() instanceof Operator.TempScan)) {
      plan.sourcesOf(node).forEach(input -> raise(held, peakMemory(input)));
    }
    PhysicalNode kept =
        node.operator() instanceof Operator.Join join ? join.build().of(node.inputs()) : node;
    addScaled(held, node.estimate().peakMemoryBytes(), byMachine(shares.of(kept)), hardware -> 1);
    return held;
  }

  /** Adds the amount for the machine with the most work for its speed, and less for the others. */
  private void addScaled(
      double[] totals, double amount, double[] work, ToDoubleFunction<Hardware> speed) {
    double[] times = new double[work.length];
    Arrays.setAll(times, i -> work[i] / speed.applyAsDouble(machines.get(i).hardware()));
    double slowest = Doubles.max(times);
    for (int i = 0; i < times.length && slowest > 0; i++) {
      totals[i] += amount * times[i] / slowest;
    }
  }

  private double[] byMachine(Spread spread) {
    double[] fractions = new double[machines.size()];
    for (int i = 0; i < spread.machines().size(); i++) {
      fractions[spread.machines().get(i).index()] = spread.share(i);
    }
    return fractions;
  }

  private static void raise(double[] values, double[] others) {
    Arrays.setAll(values, i -> Math.max(values[i], others[i]));
  }
}
