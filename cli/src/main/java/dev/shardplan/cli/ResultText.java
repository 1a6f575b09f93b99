package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.embedded.QueryResult;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query's rows as a table for people, or as CSV. */
final class ResultText {
  private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|\\s*[=+\\-@]");

  /** Control characters, which a terminal would obey, and those that end a line. */
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  /** One long value should not pad every line to its length. */
  private static final int WIDEST_PADDED = 120;

  private ResultText() {}

  static void table(QueryResult result, PrintWriter out) {
    List<String> header = mapAll(result.columns(), column -> shown(column.name(), Type.VARCHAR));
    int[] widths = header.stream().mapToInt(ResultText::width).toArray();
    for (List<@Nullable Object> row : result.rows()) {
      List<String> cells = cells(result, row, ResultText::shown);
      Arrays.setAll(widths, i -> Math.max(widths[i], Math.min(WIDEST_PADDED, width(cells.get(i)))));
    }
    out.println(line(header, result.columns(), widths));
    out.println(Arrays.stream(widths).mapToObj("-"::repeat).collect(joining("-+-")));
    result
        .rows()
        .forEach(
            row ->
                out.println(line(cells(result, row, ResultText::shown), result.columns(), widths)));
    out.println("(" + result.rows().size() + (result.rows().size() == 1 ? " row)" : " rows)"));
    out.println();
  }

  /** Writes each value of a row by its column's type. */
  static <T> List<T> cells(
      QueryResult result,
      List<@Nullable Object> row,
      BiFunction<@Nullable Object, Type, T> writer) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> writer.apply(row.get(i), result.columns().get(i).type()))
        .toList();
  }

  private static String line(List<String> cells, List<QueryResult.Heading> columns, int[] widths) {
    StringJoiner line = new StringJoiner(" | ");
    for (int i = 0; i < widths.length; i++) {
      String padding = " ".repeat(Math.max(0, widths[i] - width(cells.get(i))));
      line.add(columns.get(i).type().isNumber() ? padding + cells.get(i) : cells.get(i) + padding);
    }
    return line.toString().stripTrailing();
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }

  private static String shown(@Nullable Object value, Type type) {
    if (value == null) {
      return "NULL";
    }
    return UNPRINTABLE
        .matcher(type.toText(value))
        .replaceAll(found -> Matcher.quoteReplacement(escaped(found.group().charAt(0))));
  }

  private static String escaped(char unprintable) {
    return switch (unprintable) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u" + HexFormat.of().toHexDigits(unprintable);
    };
  }

  /** Text is always quoted and NULL is nothing at all, so that the two are never confused. */
  static void csv(QueryResult result, PrintWriter out) {
    out.println(
        String.join(",", mapAll(result.columns(), column -> field(column.name(), Type.VARCHAR))));
    result
        .rows()
        .forEach(row -> out.println(String.join(",", cells(result, row, ResultText::field))));
  }

  private static String field(@Nullable Object value, Type type) {
    if (value == null) {
      return "";
    }
    String text = type.toText(value);
    if (type.isNumber()
        || type.isPointInTime()
        || type.equals(Type.TIME)
        || type.equals(Type.BOOLEAN)) {
      return text;
    }
    // Quotes alone do not stop a spreadsheet from running a formula; an apostrophe does.
    return "\""
        + (FORMULA.matcher(text).lookingAt() ? "'" : "")
        + text.replace("\"", "\"\"")
        + "\"";
  }
}
