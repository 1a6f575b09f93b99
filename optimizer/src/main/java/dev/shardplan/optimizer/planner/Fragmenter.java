package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cost.Meter;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Output;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Cuts the winner at its sends and temps, and prices each operator again for its breakdown.
 *
 * <p>An operator holds its memory while any one of its inputs runs, a sender on the same machine
 * included, and its inputs run one after the other. So the peak of a tree is its root's own memory
 * plus the largest peak among its inputs, for each kind of machine.
 */
public final class Fragmenter {
  private final List<Fragment> fragments = new ArrayList<>();
  private final Map<Candidate, Integer> temps = new HashMap<>();
  private final Map<Hardware, Double> peaks = new HashMap<>();
  private final Reading total = new Reading();

  private static final class Reading implements Meter {
    double cpu;
    double disk;
    double network;
    double bytes;
    final Map<Hardware, Double> memory = new HashMap<>(2);

    @Override
    public void disk(double seconds) {
      disk += seconds;
    }

    @Override
    public void network(double seconds, double sent) {
      network += seconds;
      bytes += sent;
    }

    @Override
    public void memory(Hardware hardware, double held) {
      if (held > 0) {
        memory.merge(hardware, held, Double::sum);
      }
    }

    Estimate estimate(Output output, Map<Hardware, Double> held) {
      return new Estimate(
          output.rows(),
          output.rows() * output.width(),
          cpu,
          disk,
          network,
          bytes,
          held.isEmpty() ? 0 : Collections.max(held.values()));
    }
  }

  private final Estimate estimate;

  public Fragmenter(Candidate root) {
    addFragment(root, peaks);
    estimate = total.estimate(root.output(), peaks);
  }

  public ImmutableList<Fragment> fragments() {
    return ImmutableList.copyOf(fragments);
  }

  public Estimate estimate() {
    return estimate;
  }

  public boolean fitsInMemory() {
    return peaks.entrySet().stream().allMatch(peak -> peak.getValue() <= peak.getKey().ram());
  }

  private int addFragment(Candidate root, Map<Hardware, Double> readersPeaks) {
    PhysicalNode node = node(root, readersPeaks);
    fragments.add(new Fragment(fragments.size(), node));
    return fragments.size() - 1;
  }

  private PhysicalNode node(Candidate candidate, Map<Hardware, Double> readersPeaks) {
    Map<Hardware, Double> ownPeaks = new HashMap<>(2);
    Operator operator = candidate.operator();
    ImmutableList<PhysicalNode> inputs = ImmutableList.of();
    if (operator instanceof Operator.Receive) {
      operator = new Operator.Receive(addFragment(candidate.inputs().get(0), ownPeaks));
    } else if (operator instanceof Operator.TempScan reader) {
      operator =
          new Operator.TempScan(
              temp(candidate.inputs().get(0)), reader.outputs(), reader.sources());
    } else {
      inputs = mapAll(candidate.inputs(), input -> node(input, ownPeaks));
    }
    Reading own = new Reading();
    double seconds = candidate.price().seconds(candidate.inputs(), candidate.output(), own);
    own.cpu = Math.max(0, seconds - own.disk - own.network);
    total.cpu += own.cpu;
    total.disk(own.disk);
    total.network(own.network, own.bytes);
    own.memory.forEach((hardware, held) -> ownPeaks.merge(hardware, held, Double::sum));
    ownPeaks.forEach((hardware, peak) -> readersPeaks.merge(hardware, peak, Math::max));
    return new PhysicalNode(
        operator,
        inputs,
        candidate.output().columns(),
        candidate.spread().names(),
        own.estimate(candidate.output(), own.memory));
  }

  /** A temp is complete before anything reads it, so its memory adds to no reader's. */
  private int temp(Candidate writer) {
    Integer id = temps.get(writer);
    if (id == null) {
      id = addFragment(writer, peaks);
      temps.put(writer, id);
    }
    return id;
  }
}
