package dev.shardplan.optimizer.physical;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Doubles;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cost.Meter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;

/**
 * Cuts the winner at its sends and temps, and prices each operator again for its breakdown.
 *
 * <p>An operator holds its memory while any one of its inputs runs, a sender on the same machine
 * included, and its inputs run one after the other. So the peak of a tree is its root's own memory
 * plus the largest peak among its inputs, for each kind of machine.
 */
public final class Fragmenter {
  private static final double[] NO_MEMORY = {};

  private final List<Fragment> fragments = new ArrayList<>();
  private final Map<Candidate, Integer> temps = new HashMap<>();
  private final Reading total = new Reading();
  private final Estimate estimate;
  private final IdentityHashMap<PhysicalNode, Origin> origins = new IdentityHashMap<>();

  /** The kinds of machine that hold anything. An array of memory has a figure for the first few. */
  private final List<Hardware> kinds = new ArrayList<>();

  private double[] peaks = NO_MEMORY;

  private final class Reading implements Meter {
    double cpu;
    double disk;
    double network;
    double bytes;
    double[] memory = NO_MEMORY;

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
        if (!kinds.contains(hardware)) {
          kinds.add(hardware);
        }
        memory = Arrays.copyOf(memory, kinds.size());
        memory[kinds.indexOf(hardware)] += held;
      }
    }

    Estimate estimate(Output output, double[] held) {
      return new Estimate(
          output.rows(),
          output.rows() * output.width(),
          cpu,
          disk,
          network,
          bytes,
          held.length == 0 ? 0 : Doubles.max(held));
    }
  }

  /** An operator that has been priced, and the peak memory of its tree. */
  private static final class Done {
    final PhysicalNode node;
    final double[] peaks;

    Done(PhysicalNode node, double[] peaks) {
      this.node = node;
      this.peaks = peaks;
    }
  }

  public Fragmenter(Candidate root) {
    Deque<Done> unread = new ArrayDeque<>();
    for (Candidate candidate : root.nodes()) {
      Done done = price(candidate, unread);
      if (candidate.origin() != Origin.Step.OWN) {
        origins.put(done.node, candidate.origin());
      }
      if (candidate.operator() instanceof Operator.Temp) {
        temps.put(candidate, fragments.size());
      }
      if (candidate.operator() instanceof Operator.Temp || candidate == root) {
        // A temp is complete before anything reads it, so its memory adds to no reader's.
        fragments.add(new Fragment(fragments.size(), done.node));
        peaks = combine(peaks, done.peaks, Math::max);
      } else {
        unread.push(done);
      }
    }
    estimate = total.estimate(root.output(), peaks);
  }

  private static double[] combine(double[] one, double[] other, DoubleBinaryOperator operator) {
    if (one.length < other.length) {
      return combine(other, one, operator);
    }
    double[] combined = other.length == 0 ? one : one.clone();
    for (int kind = 0; kind < other.length; kind++) {
      combined[kind] = operator.applyAsDouble(one[kind], other[kind]);
    }
    return combined;
  }

  public ImmutableList<Fragment> fragments() {
    return ImmutableList.copyOf(fragments);
  }

  public Plan plan(
      ImmutableList<LogicalPlan.Output> outputs,
      Plan.Planning planning,
      ImmutableList<String> assumptions) {
    ImmutableList<Fragment> all = fragments();
    return new Plan(all, outputs, estimate, planning, assumptions, new Origins(all, origins));
  }

  public Estimate estimate() {
    return estimate;
  }

  public boolean fitsInMemory() {
    for (int kind = 0; kind < peaks.length; kind++) {
      if (peaks[kind] > kinds.get(kind).ram()) {
        return false;
      }
    }
    return true;
  }

  /** Takes the operator's inputs off the stack. */
  private Done price(Candidate candidate, Deque<Done> unread) {
    Operator operator = candidate.operator();
    PhysicalNode[] inputs =
        new PhysicalNode[operator instanceof Operator.TempScan ? 0 : candidate.inputs().size()];
    double[] below = NO_MEMORY;
    for (int i = inputs.length - 1; i >= 0; i--) {
      Done input = unread.pop();
      inputs[i] = input.node;
      below = combine(below, input.peaks, Math::max);
    }
    if (operator instanceof Operator.Receive) {
      operator = new Operator.Receive(fragments.size());
      fragments.add(new Fragment(fragments.size(), inputs[0]));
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

    return new Done(
        new PhysicalNode(
            operator,
            ImmutableList.copyOf(inputs),
            candidate.output().columns(),
            candidate.spread().names(),
            own.estimate(candidate.output(), own.memory)),
        combine(below, own.memory, Double::sum));
  }
}
