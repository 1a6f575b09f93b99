package dev.shardplan.cost;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cluster.Machine;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The machines that hold some rows, and each one's share of them. */
public final class Spread {
  /** The machines of one kind of hardware. The one with the largest share is the slowest. */
  public record Group(Hardware hardware, int machines, double largestShare, double totalShare) {}

  private final ImmutableList<Machine> machines;
  private final ImmutableList<String> names;
  private final double[] shares;
  private final ImmutableList<Group> groups;
  private final boolean replicated;
  private final int hash;

  private Spread(Map<Machine, Double> weights, boolean replicated) {
    this.machines =
        ImmutableList.sortedCopyOf(Comparator.comparingInt(Machine::index), weights.keySet());
    this.names = mapAll(machines, Machine::name);
    this.replicated = replicated && machines.size() > 1;
    double total = weights.values().stream().mapToDouble(Double::doubleValue).sum();
    this.shares =
        machines.stream()
            .mapToDouble(
                machine ->
                    replicated
                        ? 1
                        : total > 0
                            ? requireNonNull(weights.get(machine)) / total
                            : 1.0 / weights.size())
            .toArray();
    Map<Hardware, Group> byHardware = new LinkedHashMap<>();
    for (int i = 0; i < shares.length; i++) {
      Hardware hardware = machines.get(i).hardware();
      byHardware.merge(
          hardware,
          new Group(hardware, 1, shares[i], shares[i]),
          (a, b) ->
              new Group(
                  hardware,
                  a.machines + b.machines,
                  Math.max(a.largestShare, b.largestShare),
                  a.totalShare + b.totalShare));
    }
    this.groups = ImmutableList.copyOf(byHardware.values());
    this.hash = 31 * names.hashCode() + Arrays.hashCode(shares);
  }

  /** Rows divided in proportion to the weights. */
  public static Spread divided(Map<Machine, Double> weights) {
    return new Spread(weights, false);
  }

  /** All rows on each of the machines. */
  public static Spread onEach(Collection<Machine> machines) {
    return new Spread(Maps.toMap(machines, machine -> 1.0), true);
  }

  /** The machines, in the cluster's order. */
  public ImmutableList<Machine> machines() {
    return machines;
  }

  public ImmutableList<String> names() {
    return names;
  }

  /** The fraction of the rows on the machine at this position of {@link #machines}. */
  public double share(int position) {
    return shares[position];
  }

  public ImmutableList<Group> groups() {
    return groups;
  }

  /** Whether several machines each hold all rows. */
  public boolean isReplicated() {
    return replicated;
  }

  public boolean isSingle() {
    return shares.length == 1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Spread that
            && hash == that.hash
            && names.equals(that.names)
            && Arrays.equals(shares, that.shares));
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
