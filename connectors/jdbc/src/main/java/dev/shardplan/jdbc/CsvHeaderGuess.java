package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.jdbc.CsvOptions.setting;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.jdbc.CsvLines.Row;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the header of a file whose columns are not declared yet. A line that is wrongly taken for
 * it is a row lost, so where two readings are likely the user has to choose.
 */
final class CsvHeaderGuess {
  /** A number or a date. */
  private static final Pattern VALUE = Pattern.compile("-?\\d[-+\\d.,:/ TZ]*");

  private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");

  private final CsvOptions options;
  private final List<Row> rows;
  private final int line;

  /** The cells beyond the first in the lines that are alike; 0 if the line is no likely header. */
  private final int evidence;

  private CsvHeaderGuess(CsvLines lines, String delimiter) {
    options = lines.options();
    rows = lines.rows(delimiter);
    List<Integer> filled =
        IntStream.range(options.linesToSkip(), rows.size())
            .filter(i -> rows.get(i).cells().size() > 1 || !rows.get(i).isBlank())
            .boxed()
            .toList();
    if (filled.isEmpty()) {
      throw new InvalidInputException("the file is empty");
    }
    List<Integer> widths = mapAll(filled, i -> rows.get(i).cells().size());
    int width =
        Collections.max(
            widths,
            Comparator.comparingInt(cells -> Collections.frequency(widths, cells) * (cells - 1)));
    int alike = Collections.frequency(widths, width);
    List<Integer> wide =
        keepIf(
            options.skip == null ? filled : filled.subList(0, 1),
            i -> namesIn(i).size() > (options.skip == null ? Math.max(1, width / 2) : 1));
    boolean isLikely =
        !wide.isEmpty()
            && (2 * alike >= filled.size() || wide.get(0).equals(filled.get(0)))
            && (wide.get(0).equals(filled.get(0))
                || namesIn(wide.get(0)).stream().noneMatch(CsvHeaderGuess::isNoName));
    line = isLikely ? wide.get(0) : filled.get(0);
    evidence = isLikely ? alike * (width - 1) : 0;
  }

  /**
   * The names in the header. The delimiter is the one that cuts most lines into the same number of
   * cells, and the header the first line in which most of those are filled.
   */
  static List<String> names(CsvLines lines, Consumer<String> notes) {
    CsvHeaderGuess best =
        Collections.max(
            mapAll(lines.options().delimiters, delimiter -> new CsvHeaderGuess(lines, delimiter)),
            Comparator.comparing(CsvHeaderGuess::hasOnlyNames)
                .thenComparingInt(guess -> guess.evidence));
    List<String> names = best.rows.get(best.line).cells();
    if (names.stream().anyMatch(name -> name.contains("\uFFFD"))) {
      throw lines.notText();
    }
    if (!best.options.declaresHeader) {
      best.checkNames();
    }
    if (best.options.skip == null) {
      best.checkLinesAbove(notes);
      best.checkLinesBelow(notes);
    }
    return names;
  }

  private boolean hasOnlyNames() {
    return evidence > 0 && namesIn(line).stream().noneMatch(CsvHeaderGuess::isNoName);
  }

  private List<String> namesIn(int row) {
    return keepIf(rows.get(row).cells(), cell -> !cell.isEmpty());
  }

  /** A year may well name a column. */
  private static boolean isNoName(String cell) {
    return VALUE.matcher(cell).matches() && !YEAR.matcher(cell).matches();
  }

  private void checkNames() {
    for (String name : keepIf(namesIn(line), CsvHeaderGuess::isNoName)) {
      throw new InvalidInputException(
          "the header holds the value "
              + name
              + " where a name belongs; if the file has no header, "
              + setting("header", false)
              + ", and if that is a name, set it to true");
    }
  }

  /** A bare title over lines of text could as well be the header of one column. */
  private void checkLinesAbove(Consumer<String> notes) {
    if (rows.subList(0, line).stream().allMatch(Row::isBlank)) {
      return;
    }
    Row above = rows.get(line - 1);
    if (above.cells().size() == 1
        && !above.isBlank()
        && !above.cells().get(0).startsWith("sep=")
        && columnsOfValuesBelow(line) == 0) {
      throw new InvalidInputException(
          "line "
              + (line + 1)
              + " has more cells than the line above it; if it is the header, "
              + setting("skip", line)
              + ", and if the file has one column, "
              + setting("delimiter", "'\\t'")
              + " to a character that it lacks");
    }
    notes.accept("took line " + (line + 1) + " for the header, and skipped what is above it");
  }

  /** Lines such as "Report,Sales" may stand above the header, and be as wide as it is. */
  private void checkLinesBelow(Consumer<String> notes) {
    for (int later = line + 1; later < rows.size(); later++) {
      List<String> names = namesIn(later);
      boolean areNames =
          names.size() >= namesIn(line).size()
              && Set.copyOf(names).size() == names.size()
              && names.stream().noneMatch(VALUE.asMatchPredicate());
      long columns = areNames ? columnsOfValuesBelow(later) : 0;
      String doubt =
          "line "
              + (later + 1)
              + " has names where the lines below it have values; if it is the header, "
              + setting("skip", later);
      if (columns > 1) {
        throw new InvalidInputException(doubt + ", and otherwise set it to " + line);
      }
      if (columns == 1) {
        notes.accept("took line " + (line + 1) + " for the header, but " + doubt);
      }
    }
  }

  private long columnsOfValuesBelow(int row) {
    List<Row> below = rows.subList(row + 1, rows.size());
    return IntStream.range(0, rows.get(row).cells().size())
        .mapToObj(
            column ->
                below.stream()
                    .flatMap(other -> other.cells().stream().skip(column).limit(1))
                    .filter(cell -> !cell.isEmpty())
                    .toList())
        .filter(cells -> !cells.isEmpty() && cells.stream().allMatch(VALUE.asMatchPredicate()))
        .count();
  }
}
