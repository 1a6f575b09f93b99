package dev.shardplan.jdbc;

import static dev.shardplan.jdbc.CsvOptions.setting;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Words the failures of DuckDB's CSV reader. Its own messages quote whole lines, and advise options
 * by names that a source does not have.
 */
final class CsvErrors {
  static final String ENCODINGS =
      "save it as UTF-8, or " + setting("encoding", "latin-1") + " to latin-1 or utf-16";

  static final String STRAY_QUOTE =
      "a quote is not closed at the end of its cell; if quotes are escaped in another way, "
          + setting("escape", "'\\'")
          + ", and if the file quotes nothing, "
          + setting("quote", "");

  private static final Pattern LINE = Pattern.compile("CSV Error on (Line: \\d+)");
  private static final Pattern FILE = Pattern.compile("\\n\\s*file = (.*)\\n\\s*delimiter = ");
  private static final Pattern CELLS =
      Pattern.compile("\\nExpected Number of Columns: (\\d+) Found: (\\d+)");

  private CsvErrors() {}

  /** Empty if the message is not one of that reader's. */
  static Optional<String> explain(String message) {
    Matcher file = FILE.matcher(message);
    Matcher line = LINE.matcher(message);
    String place =
        (file.find() ? file.group(1) + ": " : "") + (line.find() ? line.group(1) + ": " : "");
    return cause(message).map(cause -> place + cause);
  }

  private static Optional<String> cause(String message) {
    Matcher cells = CELLS.matcher(message);
    if (cells.find()) {
      return Optional.of(
          cells.group().strip()
              + (Long.parseLong(cells.group(2)) < Long.parseLong(cells.group(1))
                  ? "; remove the line if it is no row, or to read missing cells as NULL, "
                      + setting("nullPadding", true)
                  : "; put a cell that holds the delimiter in quotes, or set \"delimiter\", \"quote\" or \"skip\" (--file-option)"));
    }
    if (message.contains("CSV Parser state machine")) {
      return Optional.of(
          "the file mixes kinds of line ending, or has a stray quote; if it quotes nothing, "
              + setting("quote", ""));
    }
    if (message.contains("Value with unterminated quote")) {
      return Optional.of(STRAY_QUOTE);
    }
    if (message.contains("This file is not utf-8 encoded")) {
      return Optional.of("the file is not utf-8 text; " + ENCODINGS);
    }
    if (message.contains("File is not latin-1 encoded")) {
      return Optional.of(
          "a file has characters that the \"encoding\" latin-1 lacks, as Windows-1252 does; save it as UTF-8");
    }
    if (message.contains("Maximum line size of")) {
      return Optional.of(
          "the line is too long, or a quote is not closed; for long lines, "
              + setting("maxLineSize", 20_000_000));
    }
    return Optional.empty();
  }
}
