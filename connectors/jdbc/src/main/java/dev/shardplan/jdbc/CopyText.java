package dev.shardplan.jdbc;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The text format that PostgreSQL's COPY TO writes. The driver has no reader for it. */
public final class CopyText {
  private static final String LETTERS = "bfnrtv";
  private static final String CONTROLS = "\b\f\n\r\t\u000b";

  private CopyText() {}

  /** The cells of a line that has no line break at its end. */
  public static @Nullable String[] cells(String line) {
    String[] written = line.split("\t", -1);
    @Nullable String[] cells = new String[written.length];
    Arrays.setAll(cells, i -> unescape(written[i]));
    return cells;
  }

  private static @Nullable String unescape(String cell) {
    if (cell.indexOf('\\') < 0) {
      return cell;
    }
    if (cell.equals("\\N")) {
      return null;
    }
    StringBuilder text = new StringBuilder(cell.length());
    int from = 0;
    for (int at = cell.indexOf('\\');
        at >= 0 && at + 1 < cell.length();
        at = cell.indexOf('\\', from)) {
      char escaped = cell.charAt(at + 1);
      int control = LETTERS.indexOf(escaped);
      text.append(cell, from, at).append(control < 0 ? escaped : CONTROLS.charAt(control));
      from = at + 2;
    }
    return text.append(cell, from, cell.length()).toString();
  }
}
