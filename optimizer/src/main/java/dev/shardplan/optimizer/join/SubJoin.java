package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the search knows of one set of members: its size, and its cheapest plan for each
 * distribution.
 *
 * <p>The search reads costs some hundred times as often as it improves one, and waits mostly for
 * memory. So the costs lie side by side in one array, apart from the entries that explain them.
 */
final class SubJoin implements PlanSink {
  private static final double NEVER = Double.POSITIVE_INFINITY;

  final long members;
  final double rows;
  final double width;
  final boolean isGuess;

  /** See {@link JoinKeys#openClasses}. */
  final long openClasses;

  /** The distributions that have a plan, and those plans. The first {@link #size} are in use. */
  MemoDistribution[] distributions = new MemoDistribution[4];

  MemoEntry[] entries = new MemoEntry[4];
  int size;

  /**
   * Two for each distribution's number: that of its own plan, and {@link #costAt} if it has been
   * asked.
   */
  private double[] costs;

  private boolean hasBeenAsked;

  /** See {@link Memo#planned}. */
  @Nullable SubJoin nextPlanned;

  /** The last pass of the exact search in which the set sought partners. */
  @Nullable DpHyp lastPass;

  /** See {@link BestFirstSearch#isDue}; not a number if the plans have changed since. */
  double prospect = Double.NaN;

  SubJoin(
      long members,
      double rows,
      double width,
      boolean isGuess,
      long openClasses,
      int expectedDistributions) {
    this.openClasses = openClasses;
    this.members = members;
    this.rows = rows;
    this.width = width;
    this.isGuess = isGuess;
    this.costs = new double[2 * expectedDistributions];
    Arrays.fill(costs, NEVER);
  }

  List<MemoEntry> entries() {
    return Arrays.asList(entries).subList(0, size);
  }

  @Nullable MemoEntry at(MemoDistribution distribution) {
    for (int i = 0; i < size; i++) {
      if (distributions[i] == distribution) {
        return entries[i];
      }
    }
    return null;
  }

  /** The cost of the plan that leaves the rows in the distribution, or infinity. */
  @Override
  public double toBeat(MemoDistribution distribution) {
    int slot = 2 * distribution.number;
    return slot < costs.length ? costs[slot] : NEVER;
  }

  @Override
  public MemoEntry improve(MemoDistribution distribution, double cost) {
    // Only a search that comes back to a set improves one that has already been an input.
    for (int slot = 1; hasBeenAsked && slot < costs.length; slot += 2) {
      costs[slot] = NEVER;
    }
    hasBeenAsked = false;
    remember(2 * distribution.numbered(), cost);
    MemoEntry entry = at(distribution);
    if (entry == null) {
      if (size == distributions.length) {
        distributions = Arrays.copyOf(distributions, 2 * size);
        entries = Arrays.copyOf(entries, 2 * size);
      }
      entry = new MemoEntry(distribution, cost);
      distributions[size] = distribution;
      entries[size++] = entry;
    }
    entry.cost = cost;
    entry.isNew = true;
    prospect = Double.NaN;
    return entry;
  }

  private void remember(int slot, double cost) {
    int known = costs.length;
    if (slot >= known) {
      costs = Arrays.copyOf(costs, (slot | 7) + 1);
      Arrays.fill(costs, known, costs.length, NEVER);
    }
    costs[slot] = cost;
  }

  /** The least cost of having the rows in a distribution, by a plan of its own or a send. */
  double costAt(MemoDistribution distribution, CostModel model) {
    int slot = 2 * distribution.number + 1;
    return slot < costs.length && costs[slot] != NEVER
        ? costs[slot]
        : findCostAt(distribution, model);
  }

  private double findCostAt(MemoDistribution distribution, CostModel model) {
    double sent;
    if (distribution != distribution.root && distribution.loadOf(members) == distribution) {
      sent = costAt(distribution.root, model);
    } else {
      MemoEntry sender = bestSender(distribution, model);
      sent = sender == null ? NEVER : costWhenSent(sender, distribution, model);
    }
    double cost = Math.min(toBeat(distribution), sent);
    if (distribution == distribution.root || distribution.number != MemoDistribution.UNNUMBERED) {
      remember(2 * distribution.numbered() + 1, cost);
      hasBeenAsked = true;
    }
    return cost;
  }

  /**
   * The plan from which the rows get to the distribution most cheaply: its own, or one to send
   * from.
   */
  MemoEntry source(MemoDistribution distribution, CostModel model) {
    MemoEntry own = at(distribution);
    return own != null && own.cost <= costAt(distribution, model)
        ? own
        : requireNonNull(bestSender(distribution, model));
  }

  /**
   * The plan from which a send to the distribution is cheapest, or null if there may be no such
   * send.
   */
  @Nullable MemoEntry bestSender(MemoDistribution target, CostModel model) {
    MemoEntry best = null;
    double least = NEVER;
    for (int i = 0; i < size; i++) {
      double cost = entries[i].cost < least ? costWhenSent(entries[i], target, model) : NEVER;
      if (cost < least) {
        least = cost;
        best = entries[i];
      }
    }
    return best;
  }

  /** The cost of a plan and a send on top of it; infinite if there may be no such send. */
  double costWhenSent(MemoEntry entry, MemoDistribution target, CostModel model) {
    return entry.distribution.isReplicated || !target.isRoutable || (isGuess && target.isReplicated)
        ? NEVER
        : entry.cost
            + model.send(
                entry.distribution.routeTo(target.loadOf(members)), rows, width, Meter.NONE);
  }
}
