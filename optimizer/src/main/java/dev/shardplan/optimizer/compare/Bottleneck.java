package dev.shardplan.optimizer.compare;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Link;
import dev.shardplan.cost.Route;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * What a plan spends most of its time on.
 *
 * @param place the two zones of a link, or else the machines that have most of this work
 * @param share of the plan's time, from 0 to 1
 */
public record Bottleneck(Resource resource, String place, double seconds, double share) {
  /** Machines within this much of the busiest one are named with it. */
  private static final double NEARLY = 0.9;

  /** What time is spent on. */
  public enum Resource {
    CPU,
    /** Reading tables, and writing and reading temps. */
    DISK,
    /** The machines' own network interfaces, and the start of each send. */
    NETWORK,
    /** A line between two zones. */
    LINK,
    /** Spilling what does not fit in memory. */
    MEMORY
  }

  public static Bottleneck of(Plan plan, Cluster cluster) {
    Shares shares = new Shares(plan, cluster);
    Map<Resource, Double> times = new EnumMap<>(Resource.class);
    Map<Link, Double> links = new LinkedHashMap<>();
    Set<String> spilling = new HashSet<>();
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        Estimate price = node.estimate();
        times.merge(Resource.CPU, price.cpuSeconds(), Double::sum);
        times.merge(
            spills(node) ? Resource.MEMORY : Resource.DISK, price.diskSeconds(), Double::sum);
        if (spills(node)) {
          spilling.addAll(node.machines());
        }
        limitingLink(node, shares, cluster)
            .ifPresentOrElse(
                link -> links.merge(link, price.networkSeconds(), Double::sum),
                () -> times.merge(Resource.NETWORK, price.networkSeconds(), Double::sum));
      }
    }
    Map.Entry<Resource, Double> most =
        Collections.max(times.entrySet(), Map.Entry.comparingByValue());
    List<MachineLoad> loads =
        keepIf(
            MachineLoad.of(plan, cluster),
            load -> most.getKey() != Resource.MEMORY || spilling.contains(load.machine().name()));
    Bottleneck worst = of(most.getKey(), busiest(most.getKey(), loads), most.getValue(), plan);
    for (Map.Entry<Link, Double> link : links.entrySet()) {
      if (link.getValue() > worst.seconds) {
        worst =
            of(
                Resource.LINK,
                link.getKey().zone() + "–" + link.getKey().otherZone(),
                link.getValue(),
                plan);
      }
    }
    return worst;
  }

  private static Bottleneck of(Resource resource, String place, double seconds, Plan plan) {
    return new Bottleneck(
        resource,
        place,
        seconds,
        seconds == 0 ? 0 : Math.min(1, seconds / plan.estimate().seconds()));
  }

  /** Only a want of memory takes an operator to disk that does not read or write stored rows. */
  static boolean spills(PhysicalNode node) {
    Operator operator = node.operator();
    return node.estimate().diskSeconds() > 0
        && (operator instanceof Operator.Join
            || operator instanceof Operator.Aggregate
            || operator instanceof Operator.Sort
            || operator instanceof Operator.Window);
  }

  /** The link that slows a send most, if it accounts for much of the send's time. */
  private static Optional<Link> limitingLink(PhysicalNode node, Shares shares, Cluster cluster) {
    if (!(node.operator() instanceof Operator.Send send) || cluster.links().isEmpty()) {
      return Optional.empty();
    }
    ToDoubleFunction<List<Link>> seconds =
        links -> {
          Route route = Route.between(shares.of(node), shares.after(send), links);
          return route.latency() + node.estimate().bytes() * route.secondsPerByte();
        };
    Link slowest =
        Collections.max(
            cluster.links(),
            Comparator.comparingDouble(link -> seconds.applyAsDouble(List.of(link))));
    double with = seconds.applyAsDouble(List.of(slowest));
    return with * NEARLY > seconds.applyAsDouble(List.of())
            && with > node.estimate().networkSeconds() / 2
        ? Optional.of(slowest)
        : Optional.empty();
  }

  private static String busiest(Resource resource, List<MachineLoad> loads) {
    ToDoubleFunction<MachineLoad> seconds =
        switch (resource) {
          case CPU -> MachineLoad::cpuSeconds;
          case DISK, MEMORY -> MachineLoad::diskSeconds;
          case NETWORK, LINK -> MachineLoad::networkSeconds;
        };
    double most = loads.stream().mapToDouble(seconds).max().orElse(0);
    return Units.machines(
        mapAll(
            keepIf(loads, load -> seconds.applyAsDouble(load) >= most * NEARLY),
            load -> load.machine().name()));
  }

  /** Such as "link eu–us (72%)" or "disk of worker-1..8 (55%)". */
  @Override
  public String toString() {
    String name = resource == Resource.CPU ? "CPU" : Names.of(resource);
    return seconds == 0
        ? "none"
        : name
            + (resource == Resource.LINK ? " " : " of ")
            + place
            + " ("
            + Math.round(100 * share)
            + "%)";
  }
}
