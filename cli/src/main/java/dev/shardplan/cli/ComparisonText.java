package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.compare.Comparison;
import dev.shardplan.optimizer.compare.Decision;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A comparison as people read it: a line of figures for each plan, then what each does differently.
 */
final class ComparisonText {
  private static final int MOST_CHANGES = 6;
  private static final double LEAST_SHOWN = 0.5e-6;

  private ComparisonText() {}

  static String of(String title, Comparison comparison) {
    Set<String> assumptions = new LinkedHashSet<>();
    comparison.entries().forEach(entry -> assumptions.addAll(entry.plan().assumptions()));
    List<String> inexact =
        mapAll(
            keepIf(comparison.entries(), entry -> !entry.plan().planning().exact()),
            Comparison.Entry::label);
    return table(title, comparison)
        + (inexact.isEmpty()
            ? ""
            : "\nNot found by exact search: "
                + PlanText.printable(String.join("; ", inexact))
                + "\n")
        + PlanText.assumptions(assumptions);
  }

  /** A query's alternatives, below its plan. */
  static String ranking(Comparison ranking, int wanted) {
    int found = ranking.entries().size();
    return table(
        found == wanted ? "Alternatives" : "Alternatives: the search has only " + found, ranking);
  }

  private static String table(String title, Comparison comparison) {
    StringBuilder text =
        new StringBuilder(PlanText.printable(title)).append("\n\n").append(figures(comparison));
    List<Comparison.Entry> entries = comparison.entries();
    for (int i = 1; i < entries.size(); i++) {
      text.append(i == 1 ? "\nAgainst " + PlanText.printable(entries.get(0).label()) + ":\n" : "");
      text.append("  ")
          .append(PlanText.printable(entries.get(i).label()))
          .append(gain(entries.get(i), entries.get(0)))
          .append('\n');
      changes(entries.get(i), entries.get(i - 1))
          .forEach(change -> text.append("    - ").append(PlanText.printable(change)).append('\n'));
    }
    return text.toString();
  }

  private static String gain(Comparison.Entry entry, Comparison.Entry first) {
    double extra = entry.seconds() - first.seconds();
    return Math.abs(extra) < LEAST_SHOWN
        ? " takes as long"
        : " takes " + Units.seconds(Math.abs(extra)) + (extra > 0 ? " more" : " less");
  }

  /** Each plan in full. */
  static String plans(List<Comparison.Entry> entries) {
    return String.join(
        "\n", mapAll(entries, entry -> PlanText.of(entry.label(), entry.plan(), node -> "")));
  }

  private static TextTable figures(Comparison comparison) {
    // More machines that are faster may yet be dearer to rent.
    boolean sizesDiffer =
        comparison.entries().stream().map(entry -> machinesUp(entry.cluster())).distinct().count()
            > 1;
    TextTable table = new TextTable(sizesDiffer ? "<>>>>>>>><" : "<>>>>>>><");
    table.add(
        line(
            List.of("", "time", "ratio", "CPU", "disk", "network", "sent", "memory"),
            sizesDiffer,
            "machine time",
            "bottleneck"));
    for (Comparison.Entry entry : comparison.entries()) {
      Estimate cost = entry.plan().estimate();
      table.add(
          line(
              List.of(
                  entry.label(),
                  Units.seconds(cost.seconds()),
                  Units.ratio(comparison.ratio(entry)),
                  Units.seconds(cost.cpuSeconds()),
                  Units.seconds(cost.diskSeconds()),
                  Units.seconds(cost.networkSeconds()),
                  Units.bytes(cost.networkBytes()),
                  Units.bytes(cost.peakMemoryBytes())),
              sizesDiffer,
              Units.seconds(cost.seconds() * machinesUp(entry.cluster())),
              entry.bottleneck().toString()));
    }
    return table;
  }

  private static List<String> line(
      List<String> figures, boolean sizesDiffer, String machineTime, String bottleneck) {
    return concat(figures, sizesDiffer ? List.of(machineTime, bottleneck) : List.of(bottleneck));
  }

  private static int machinesUp(Cluster cluster) {
    return cluster.machines().size() - cluster.down().size();
  }

  private static List<String> changes(Comparison.Entry entry, Comparison.Entry previous) {
    List<String> changes = mapAll(entry.changes(), Decision::toString);
    if (changes.isEmpty()) {
      return List.of("decides the same");
    }
    if (!entry.settings().isEmpty() && actions(entry).equals(actions(previous))) {
      return List.of("decides as " + previous.label() + " does");
    }
    return changes.size() <= MOST_CHANGES
        ? changes
        : concat(
            changes.subList(0, MOST_CHANGES - 1),
            List.of("and " + (changes.size() - MOST_CHANGES + 1) + " more"));
  }

  private static Set<String> actions(Comparison.Entry entry) {
    return ImmutableSet.copyOf(mapAll(entry.changes(), Decision::action));
  }

  /** The time of several queries together, on each cluster that could plan them all. */
  static String totals(Collection<Comparison> queries) {
    Map<String, List<Double>> times = new LinkedHashMap<>();
    queries.forEach(
        query ->
            query
                .entries()
                .forEach(
                    entry ->
                        times
                            .computeIfAbsent(entry.label(), unused -> new ArrayList<>())
                            .add(entry.seconds())));
    times.values().removeIf(seconds -> seconds.size() < queries.size());
    Map<String, Double> sums =
        Maps.transformValues(
            times, seconds -> seconds.stream().mapToDouble(Double::doubleValue).sum());
    double first = sums.values().stream().findFirst().orElse(0.0);
    TextTable table = new TextTable("<>>");
    table.add(List.of("", "time", "ratio"));
    sums.forEach(
        (label, seconds) ->
            table.add(
                List.of(
                    label,
                    Units.seconds(seconds),
                    Units.ratio(seconds == first ? 1 : seconds / first))));
    return "All " + queries.size() + " queries, one after the other\n\n" + table;
  }
}
