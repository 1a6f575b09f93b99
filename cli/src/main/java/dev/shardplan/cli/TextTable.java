package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.text.PlanText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Cells in columns, with figures to the right and words to the left. */
final class TextTable {
  private static final String GAP = "  ";

  /** For each column, {@code <} or {@code >}: the side that its cells keep to. */
  private final String sides;

  private final List<List<String>> rows = new ArrayList<>();

  TextTable(String sides) {
    this.sides = sides;
  }

  void add(List<String> cells) {
    rows.add(mapAll(cells, PlanText::printable));
  }

  @Override
  public String toString() {
    int[] widths = new int[sides.length()];
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner(GAP);
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        line.add(sides.charAt(i) == '>' ? padding + row.get(i) : row.get(i) + padding);
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
