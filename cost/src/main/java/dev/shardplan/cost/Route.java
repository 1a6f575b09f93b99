package dev.shardplan.cost;

import com.google.common.collect.Sets;
import dev.shardplan.cluster.Link;
import dev.shardplan.cluster.Machine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What it takes to move rows from one spread to another, for each byte of the rows. A row that
 * stays on its machine costs nothing.
 *
 * @param copiesSent how many times a row crosses the network, on average
 * @param secondsPerByte on the busiest network interface or link
 * @param sharePerCore the fraction of the rows that one core of the busiest machine packs or
 *     unpacks
 * @param latency that of the slowest link used, in seconds
 * @param peers the most machines that one machine talks to
 */
public record Route(
    double copiesSent,
    double secondsPerByte,
    double sharePerCore,
    double latency,
    int peers,
    boolean isBroadcast) {
  /** One on which each row goes to one machine. */
  public Route(
      double copiesSent, double secondsPerByte, double sharePerCore, double latency, int peers) {
    this(copiesSent, secondsPerByte, sharePerCore, latency, peers, false);
  }

  /** A broadcast if the target is replicated; else each row goes to one machine, by its share. */
  public static Route between(Spread from, Spread to, List<Link> links) {
    Map<Machine, Double> held = shares(from);
    Map<Machine, Double> wanted = shares(to);
    double copies = to.isReplicated() ? wanted.size() : 1;
    double sent = 0;
    double secondsPerByte = 0;
    double sharePerCore = 0;
    for (Machine machine : Sets.union(held.keySet(), wanted.keySet())) {
      double before = held.getOrDefault(machine, 0.0);
      double after = wanted.getOrDefault(machine, 0.0);
      double out = before * (copies - after);
      double in = after * (1 - before);
      sent += out;
      secondsPerByte = Math.max(secondsPerByte, Math.max(out, in) / machine.hardware().network());
      sharePerCore = Math.max(sharePerCore, (out + in) / machine.hardware().cores());
    }
    double latency = 0;
    for (Link link : links) {
      double crossing =
          Math.max(
              inZone(from, link.zone()) * inZone(to, link.otherZone()),
              inZone(from, link.otherZone()) * inZone(to, link.zone()));
      if (crossing > 0) {
        secondsPerByte = Math.max(secondsPerByte, crossing / link.bandwidth());
        latency = Math.max(latency, link.latency());
      }
    }
    return new Route(
        sent,
        secondsPerByte,
        sharePerCore,
        latency,
        Math.max(held.size(), wanted.size()),
        to.isReplicated());
  }

  private static Map<Machine, Double> shares(Spread spread) {
    Map<Machine, Double> shares = new LinkedHashMap<>();
    for (int i = 0; i < spread.machines().size(); i++) {
      shares.put(spread.machines().get(i), spread.share(i));
    }
    return shares;
  }

  private static double inZone(Spread spread, String zone) {
    return spread.groups().stream()
        .filter(group -> group.hardware().zone().equals(zone))
        .mapToDouble(Spread.Group::totalShare)
        .sum();
  }
}
