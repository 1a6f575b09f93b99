package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.cluster.ClusterTable;
import java.util.List;
import java.util.Locale;

/** The words for what a check has found. */
final class Findings {
  private Findings() {}

  static String columns(ClusterTable table, List<Integer> positions) {
    return "(" + String.join(", ", mapAll(positions, i -> table.columns().get(i).name())) + ")";
  }

  static String count(long count, String thing) {
    return String.format(Locale.ROOT, "%,d %s%s", count, thing, count == 1 ? "" : "s");
  }

  /** A key's value to look for, unless that would show a whole row. */
  static String example(ClusterTable table, List<Integer> key, String value) {
    return key.size() == table.columns().size() ? "" : ", such as (" + value + ")";
  }
}
