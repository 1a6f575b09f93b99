package dev.shardplan.jdbc;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.TextFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * The line of a CSV file that names every declared column. It shows the delimiter too, so nothing
 * is guessed from the data.
 *
 * @param linesAbove the lines before it, such as a title
 * @param isSpaced whether a space follows each delimiter, and so belongs to no value
 */
record CsvHeader(int linesAbove, String delimiter, List<String> names, boolean isSpaced) {
  private static final int LINES_SEARCHED = 20;

  /** A number or a date, unless it is a year, which may well name a column. */
  private static final Pattern VALUE = Pattern.compile("(?!(19|20)\\d\\d$)-?\\d[-\\d.,:/ ]*");

  static CsvHeader find(Path file, List<String> delimiters, List<String> declared)
      throws SQLException {
    List<String> lines = firstLines(file);
    CsvHeader best = new CsvHeader(0, delimiters.get(0), List.of(), false);
    for (int i = 0; i < lines.size(); i++) {
      for (String delimiter : delimiters) {
        List<String> names = split(lines.get(i), delimiter);
        boolean isSpaced =
            names.size() > 1
                && Splitter.on(delimiter + " ").splitToList(lines.get(i)).size() >= names.size();
        CsvHeader header = new CsvHeader(i, delimiter, names, isSpaced);
        if (header.countOf(declared) > best.countOf(declared)
            || (header.countOf(declared) == best.countOf(declared)
                && i == best.linesAbove
                && header.names.size() > best.names.size())) {
          best = header;
        }
      }
    }
    if (best.countOf(declared) == 0) {
      boolean isText = lines.stream().noneMatch(line -> line.contains("\0"));
      throw new InvalidInputException(
          isText
              ? "no header line names the columns "
                  + String.join(", ", declared)
                  + "; set \"header\": false if the file has none"
              : "the file is not UTF-8 text; save it as UTF-8");
    }
    return best;
  }

  /**
   * The names in a file that nothing is known of. The delimiter is the one that cuts most lines
   * into the same number of cells, and the header the first line in which most of those are filled.
   */
  static List<String> guess(Path file, List<String> delimiters) throws SQLException {
    List<String> lines = keepIf(firstLines(file), line -> !line.isBlank());
    if (lines.isEmpty() || lines.stream().anyMatch(line -> line.contains("\0"))) {
      throw new InvalidInputException(
          lines.isEmpty() ? "the file is empty" : "the file is not UTF-8 text; save it as UTF-8");
    }
    List<String> names = split(lines.get(0), delimiters.get(0));
    int mostCells = 0;
    for (String delimiter : delimiters) {
      List<List<String>> rows = mapAll(lines, line -> split(line, delimiter));
      List<Integer> widths = mapAll(rows, List::size);
      int width =
          Collections.max(
              widths,
              Comparator.comparingInt(cells -> Collections.frequency(widths, cells) * (cells - 1)));
      int alike = Collections.frequency(widths, width);
      List<String> first =
          rows.stream()
              .map(CsvHeader::filled)
              .filter(row -> row.size() > Math.max(1, width / 2))
              .findFirst()
              .orElse(List.of());
      if (first.isEmpty() || 2 * alike < lines.size()) {
        continue;
      }
      // A line of values is no header, but if the file starts with one, the error should say so.
      if (first.stream().noneMatch(VALUE.asMatchPredicate()) && alike * (width - 1) > mostCells) {
        mostCells = alike * (width - 1);
        names = first;
      } else if (mostCells == 0 && first.equals(filled(rows.get(0)))) {
        names = first;
      }
    }
    for (String name : names) {
      if (VALUE.matcher(name).matches()) {
        throw new InvalidInputException(
            "the header holds the value "
                + name
                + " where a name belongs; add a header line, or declare the columns and set \"header\": false");
      }
      if (name.contains("\uFFFD")) {
        throw new InvalidInputException("the file is not UTF-8 text; save it as UTF-8");
      }
    }
    return names;
  }

  private static List<String> filled(List<String> cells) {
    return keepIf(cells, cell -> !cell.isEmpty());
  }

  private long countOf(List<String> declared) {
    return declared.stream()
        .filter(name -> names.stream().anyMatch(name::equalsIgnoreCase))
        .count();
  }

  private static List<String> firstLines(Path file) throws SQLException {
    try (InputStream bytes = Files.newInputStream(file);
        BufferedReader text =
            new BufferedReader(
                new InputStreamReader(
                    FileTables.isCompressed(file) ? new GZIPInputStream(bytes) : bytes,
                    StandardCharsets.UTF_8))) {
      return text.lines().limit(LINES_SEARCHED).map(TextFiles::withoutByteOrderMark).toList();
    } catch (IOException | UncheckedIOException e) {
      throw new SQLException("cannot read the file: " + e.getMessage(), e);
    }
  }

  private static List<String> split(String line, String delimiter) {
    String mark = Pattern.quote(delimiter);
    return Pattern.compile("\\G(?: *\"((?:[^\"]|\"\")*+)\" *|(.*?))" + mark)
        .matcher(line + delimiter)
        .results()
        .map(
            cell ->
                (cell.group(1) != null ? cell.group(1).replace("\"\"", "\"") : cell.group(2))
                    .strip())
        .toList();
  }
}
