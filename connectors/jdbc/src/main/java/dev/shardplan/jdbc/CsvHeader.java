package dev.shardplan.jdbc;

import dev.shardplan.algebra.InvalidInputException;
import java.util.List;

/**
 * The line of a CSV file that names the declared columns. It shows the delimiter too, so nothing is
 * guessed from the data.
 *
 * @param linesAbove the lines before it, such as a title
 * @param isSpaced whether a space follows each delimiter, and so belongs to no value
 */
record CsvHeader(int linesAbove, String delimiter, List<String> names, boolean isSpaced) {
  /**
   * The first line that names the most of these columns. A declared skip leaves only one to try.
   */
  static CsvHeader find(CsvLines lines, List<String> declared) {
    CsvOptions options = lines.options();
    CsvHeader best = new CsvHeader(0, "", List.of(), false);
    for (String delimiter : options.delimiters) {
      List<CsvLines.Row> rows = lines.rows(delimiter);
      for (int i = options.linesToSkip(); i < rows.size(); i++) {
        CsvLines.Row row = rows.get(i);
        CsvHeader header = new CsvHeader(i, delimiter, row.cells(), row.isSpaced());
        if (header.isBetterThan(best, declared)) {
          best = header;
        }
        if (options.skip != null && !row.isBlank()) {
          break;
        }
      }
    }
    // A column whose name is garbled would pass for one that the file lacks.
    boolean isGarbled = best.names.stream().anyMatch(name -> name.contains("\uFFFD"));
    if (best.countOf(declared) >= (isGarbled ? declared.size() : 1)) {
      return best;
    }
    if (lines.lines().stream().anyMatch(line -> line.contains("\0") || line.contains("\uFFFD"))) {
      throw lines.notText();
    }
    throw new InvalidInputException(
        "no header line names the columns "
            + String.join(", ", declared)
            + "; set \"header\": false if the file has none, or else \"delimiter\" or \"skip\"");
  }

  private boolean isBetterThan(CsvHeader other, List<String> declared) {
    long lead = countOf(declared) - other.countOf(declared);
    if (lead != 0) {
      return lead > 0;
    }
    return linesAbove == other.linesAbove
        ? names.size() > other.names.size()
        : linesAbove < other.linesAbove;
  }

  private long countOf(List<String> declared) {
    return declared.stream().filter(name -> FileGroup.isAmong(name, names)).count();
  }
}
