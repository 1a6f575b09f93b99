package dev.shardplan.optimizer.planner;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cost.Meter;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Output;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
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
  private final Estimate estimate;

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

  /** An operator that has been priced, and the peak memory of its tree. */
  private record Done(PhysicalNode node, Map<Hardware, Double> peaks) {}

  public Fragmenter(Candidate root) {
    Deque<Done> unread = new ArrayDeque<>();
    for (Candidate candidate : root.nodes()) {
      Done done = price(candidate, unread);
      if (candidate.operator() instanceof Operator.Temp || candidate == root) {
        // A temp is complete before anything reads it, so its memory adds to no reader's.
        temps.put(candidate, addFragment(done.node));
        done.peaks.forEach((hardware, peak) -> peaks.merge(hardware, peak, Math::max));
      } else {
        unread.push(done);
      }
    }
    estimate = total.estimate(root.output(), peaks);
  }

  public ImmutableList<Fragment> fragments() {
    return ImmutableList.copyOf(fragments);
  }

  public Estimate estimate() {
    return estimate;
  }

  public boolean fitsInMemory() {
    return Iterables.all(peaks.entrySet(), peak -> peak.getValue() <= peak.getKey().ram());
  }

  private int addFragment(PhysicalNode root) {
    fragments.add(new Fragment(fragments.size(), root));
    return fragments.size() - 1;
  }

  /** Takes the operator's inputs off the stack. */
  private Done price(Candidate candidate, Deque<Done> unread) {
    Operator operator = candidate.operator();
    PhysicalNode[] inputs =
        new PhysicalNode[operator instanceof Operator.TempScan ? 0 : candidate.inputs().size()];
    Map<Hardware, Double> below = inputs.length == 0 ? new HashMap<>(2) : unread.element().peaks;
    for (int i = inputs.length - 1; i >= 0; i--) {
      Done input = unread.pop();
      inputs[i] = input.node;
      if (input.peaks != below) {
        input.peaks.forEach((hardware, peak) -> below.merge(hardware, peak, Math::max));
      }
    }
    if (operator instanceof Operator.Receive) {
      operator = new Operator.Receive(addFragment(inputs[0]));
      inputs = new PhysicalNode[0];
    } else if (operator instanceof Operator.TempScan reader) {
      operator =
          new Operator.TempScan(
              requireNonNull(temps.get(candidate.input())), reader.outputs(), reader.sources());
    }
    Reading own = new Reading();
    double seconds = candidate.price().seconds(candidate.inputs(), candidate.output(), own);
    own.cpu = Math.max(0, seconds - own.disk - own.network);
    total.cpu += own.cpu;
    total.disk(own.disk);
    total.network(own.network, own.bytes);
    own.memory.forEach((hardware, held) -> below.merge(hardware, held, Double::sum));
    return new Done(
        new PhysicalNode(
            operator,
            ImmutableList.copyOf(inputs),
            candidate.output().columns(),
            candidate.spread().names(),
            own.estimate(candidate.output(), own.memory)),
        below);
  }
}
