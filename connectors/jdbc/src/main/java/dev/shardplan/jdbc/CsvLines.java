package dev.shardplan.jdbc;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.jdbc.CsvOptions.Compression;
import dev.shardplan.sql.writer.SqlText;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/**
 * The first lines of a CSV file, among which its header is. A query for each of thousands of files
 * would take DuckDB longer than to read them all.
 */
record CsvLines(List<String> lines, CsvOptions options) {
  private static final int LINES_SEARCHED = 20;
  private static final CharMatcher SPACE = CharMatcher.is(' ');

  /** For a format that Java cannot unpack, comments are among these. */
  private static final int LINES_FETCHED = 2000;

  /**
   * A line as DuckDB counts those that it skips: it may hold quoted line breaks, and is no comment.
   *
   * @param end how many of the file's lines it and those above it take
   * @param isSpaced whether a space follows each delimiter
   */
  record Row(List<String> cells, int end, boolean isSpaced, boolean hasStrayQuote) {
    boolean isBlank() {
      return cells.stream().allMatch(String::isEmpty);
    }
  }

  static CsvLines read(Connection connection, DataFile file, CsvOptions options)
      throws SQLException {
    Compression compression = options.compressionOf(file.path());
    List<String> lines;
    if (compression == Compression.ZSTD) {
      SqlText query =
          SqlText.of(
              "FROM read_csv(%s, columns = {line: 'VARCHAR'}, header = false, delim = chr(30) || chr(31), quote = '', strict_mode = false, %s) LIMIT "
                  + (options.linesToSkip() + LINES_FETCHED),
              FileGroup.paths(List.of(file)),
              options.forLines(compression));
      lines =
          first(
              DuckDb.listFromFiles(connection, query, row -> Strings.nullToEmpty(row.getString(1)))
                  .stream(),
              options);
    } else {
      try (InputStream bytes = Files.newInputStream(file.path());
          BufferedReader text =
              new BufferedReader(
                  new InputStreamReader(
                      compression == Compression.GZIP ? new GZIPInputStream(bytes) : bytes,
                      options.encoding.charset))) {
        lines = first(text.lines(), options);
      } catch (IOException | UncheckedIOException e) {
        throw new InvalidInputException("cannot read the file: " + e.getMessage());
      }
    }
    CsvLines found = new CsvLines(lines, options);
    // DuckDB finds no line break in UTF-16 of the other byte order, and so no row.
    if (lines.stream().anyMatch(line -> line.startsWith("\uFFFE"))
        || (!lines.isEmpty() && lines.get(0).contains("\0"))) {
      throw found.notText();
    }
    return found;
  }

  private static List<String> first(Stream<String> all, CsvOptions options) {
    List<String> lines = new ArrayList<>();
    int wanted = options.linesToSkip() + LINES_SEARCHED;
    for (Iterator<String> rest = all.iterator(); wanted > 0 && rest.hasNext(); ) {
      String line = TextFiles.withoutByteOrderMark(rest.next());
      lines.add(line);
      wanted -= isComment(line, options) ? 0 : 1;
    }
    return lines;
  }

  private static boolean isComment(String line, CsvOptions options) {
    return !options.comment.isEmpty() && SPACE.trimLeadingFrom(line).startsWith(options.comment);
  }

  InvalidInputException notText() {
    return new InvalidInputException(
        "the file is not "
            + Names.of(options.encoding)
            + " text; "
            + CsvErrors.ENCODINGS
            + ", or if it is no plain CSV file, \"format\" or \"compression\"");
  }

  /** The lines cut into cells, without their quotes and the spaces around them. */
  List<Row> rows(String delimiter) {
    String end = "(" + Pattern.quote(delimiter) + "|" + commentPattern() + "\n)";
    Matcher cell =
        Pattern.compile("\\G(?:" + quotedPattern() + "|([^\n]*?))" + end)
            .matcher(String.join("\n", lines) + "\n");
    List<Row> rows = new ArrayList<>();
    List<String> cells = new ArrayList<>();
    boolean isSpaced = true;
    boolean hasStrayQuote = false;
    int breaks = 0;
    while (cell.find()) {
      breaks += CharMatcher.is('\n').countIn(cell.group());
      if (cells.isEmpty() && isComment(cell.group(), options)) {
        continue;
      }
      isSpaced &= cells.isEmpty() || cell.group().startsWith(" ");
      cells.add((cell.group(1) == null ? cell.group(2) : unescape(cell.group(1))).strip());
      hasStrayQuote |=
          cell.group(1) == null
              && !options.quote.isEmpty()
              && cell.group(2).strip().startsWith(options.quote);
      if (!cell.group(3).equals(delimiter)) {
        rows.add(new Row(List.copyOf(cells), breaks, isSpaced && cells.size() > 1, hasStrayQuote));
        cells.clear();
        hasStrayQuote = false;
        isSpaced = true;
      }
    }
    return rows;
  }

  /**
   * After a stray quote among the rows that it skips, DuckDB would skip on to the next quote.
   *
   * @return how many of the file's lines those rows take
   */
  @CanIgnoreReturnValue
  int checkSkipped(int count, String delimiter) {
    List<Row> rows = rows(delimiter).stream().limit(count).toList();
    for (Row row : rows) {
      if (row.hasStrayQuote) {
        throw new InvalidInputException("line " + row.end + ": " + CsvErrors.STRAY_QUOTE);
      }
    }
    return rows.isEmpty() ? 0 : rows.get(rows.size() - 1).end;
  }

  private String commentPattern() {
    return options.comment.isEmpty() ? "" : "(?:" + Pattern.quote(options.comment) + "[^\n]*)?";
  }

  private String quotedPattern() {
    if (options.quote.isEmpty()) {
      return "((?!))";
    }
    String quote = Pattern.quote(options.quote);
    String escape = Pattern.quote(options.escape.isEmpty() ? options.quote : options.escape);
    return " *" + quote + "((?:" + escape + "[" + quote + escape + "]|[^" + quote + "])*+)" + quote
        + " *";
  }

  private String unescape(String quoted) {
    return quoted.replace(options.escape + options.quote, options.quote);
  }
}
