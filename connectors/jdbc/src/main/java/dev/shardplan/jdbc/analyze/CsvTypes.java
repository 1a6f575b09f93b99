package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.Maps;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Finds the types of a CSV table's columns from every one of its cells. A column gets a type only
 * if no value loses by it, so codes with leading zeros stay text. What is ambiguous stays text as
 * well, and is reported.
 */
final class CsvTypes {
  private static final int INTEGER_DIGITS = 9;
  private static final int BIGINT_DIGITS = 18;
  private static final int MOST_DIGITS = 38;

  /** A column with this share of numbers or dates was probably meant to have nothing else. */
  private static final double MOSTLY = 0.6;

  /** What a cell can look like. It has the first form that matches. */
  private enum Form {
    WHOLE("-?(0|[1-9]\\d*)"),
    THOUSANDS_OR_FRACTION("-?[1-9]\\d?\\d?\\.\\d\\d\\d"),
    WHOLE_WITH_POINT("-?(0|[1-9]\\d*)\\.0+"),
    FRACTION("-?(0|[1-9]\\d*)?\\.\\d+"),
    EXPONENT("-?\\d(\\.\\d+[eE][+-]?|[eE][+-])\\d\\d?"),
    DATE("\\d{4}-\\d\\d?-\\d\\d?"),
    TIMESTAMP("\\d{4}-\\d\\d?-\\d\\d?[ T]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?Z?)?"),
    BOOLEAN("(?i)true|false"),
    CODE("0\\d+"),
    MARKER("(?i)null|none|nil|nan|n/?a|#n/a|\\\\n|-"),
    LOCAL_DATE(
        "(?i)(\\d{1,4}[-./]\\d\\d?[-./]\\d{2,4}|(\\d\\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?[- ](\\d\\d?,? )?\\d{2,4})([ T]\\d.*)?"),
    LOCAL_NUMBER(
        "[-+(\\x{2212}]?(\\p{Sc} ?)?-?\\d[\\d.,'\\x{2019}\\p{Zs}]*([eE][+-]?\\d+)?(\\p{Zs}?[\\p{Sc}\\x25)-])?"),
    TEXT("(?s).*");

    final String pattern;

    Form(String pattern) {
      this.pattern = pattern;
    }
  }

  /** The cells of one form in one column. */
  private record Cells(long count, int wholeDigits, int fractionDigits, String example) {
    Cells and(Cells other) {
      return new Cells(
          count + other.count,
          Math.max(wholeDigits, other.wholeDigits),
          Math.max(fractionDigits, other.fractionDigits),
          example);
    }
  }

  private final List<String> known;
  private final Consumer<String> notes;
  private final Map<String, Map<Form, Cells>> columns = new LinkedHashMap<>();

  /** The known columns are declared already, and are left alone. */
  CsvTypes(List<String> known, Consumer<String> notes) {
    this.known = known;
    this.notes = notes;
  }

  /** Reads one file, and gives the types of its new columns that fit all files so far. */
  Map<String, Type> add(SourceConnection file) {
    List<String> header = file.csvHeader(known, notes);
    List<String> names =
        keepIf(header, name -> !name.isEmpty() && known.stream().noneMatch(name::equalsIgnoreCase));
    if (header.contains("")) {
      notes.accept(file + ": left out a column that has no name");
    }
    if (!names.isEmpty()) {
      read(file, names);
    }
    return Maps.toMap(names, name -> type(columns.getOrDefault(name, Map.of())));
  }

  private void read(SourceConnection file, List<String> names) {
    StoredTable stored =
        file.inspect(mapAll(names, name -> new Declaration.Field(name, Type.VARCHAR, true)));
    SqlText cells =
        SqlText.join(
            ", ",
            IntStream.range(0, names.size())
                .mapToObj(i -> SqlText.of("NULLIF(trim(%s, ' '), '')", stored.column().apply(i)))
                .toList());
    // Each cell is reduced to its shape first, which leaves few to try the patterns on.
    SqlText query =
        SqlText.of(
            """
        SELECT i, CASE %s END AS form, sum(n), max(length(regexp_extract(shape, '\\d+'))),
          max(length(regexp_extract(shape, '\\.(\\d+)', 1))), min(example)
        FROM (SELECT i, left(translate(cell, '23456789', '11111111'), 48) AS shape, count(*) AS n, min(left(cell, 60)) AS example
          FROM (SELECT unnest(cells) AS cell, generate_subscripts(cells, 1) AS i FROM (SELECT [%s] AS cells FROM %s))
          WHERE cell IS NOT NULL GROUP BY ALL)
        GROUP BY ALL
        """,
            SqlText.join(
                " ",
                mapAll(
                    List.of(Form.values()),
                    form ->
                        SqlText.of(
                            "WHEN regexp_full_match(shape, %s) THEN '" + form + "'",
                            SqlText.parameter(form.pattern)))),
            cells,
            stored.from());
    file.forEach(
        query,
        row ->
            columns
                .computeIfAbsent(
                    names.get(Integer.parseInt(row.get(0)) - 1),
                    unused -> new EnumMap<>(Form.class))
                .merge(
                    Form.valueOf(row.get(1)),
                    new Cells(
                        Long.parseLong(row.get(2)),
                        Integer.parseInt(row.get(3)),
                        Integer.parseInt(row.get(4)),
                        row.get(5)),
                    Cells::and));
    if (known.isEmpty()) {
      noteBlanks(file, names, stored, cells);
    }
  }

  /** Blanks are read as they are written, which is not always as they were meant. */
  private void noteBlanks(
      SourceConnection file, List<String> names, StoredTable stored, SqlText cells) {
    List<SqlText> tests = new ArrayList<>();
    List<String> findings = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      if (type(columns.getOrDefault(names.get(i), Map.of())).isText()) {
        SqlText cell = stored.column().apply(i);
        tests.add(SqlText.of("%s = ''", cell));
        findings.add(
            "cells of column "
                + names.get(i)
                + " are \"\", which is read as empty text; NULL is written without quotes");
        tests.add(SqlText.of("%s <> trim(%s)", cell, cell));
        findings.add(
            "cells of column " + names.get(i) + " start or end with a space, which is kept");
      }
    }
    tests.add(names.size() > 1 ? SqlText.of("COALESCE(%s) IS NULL", cells) : SqlText.of("false"));
    findings.add(
        "lines have only empty cells, and are read as rows of NULLs; to skip them, mark a column \"nullable\": false");
    List<String> counts =
        file.rows(
                SqlText.of(
                    "SELECT %s FROM %s",
                    SqlText.join(
                        ", ", mapAll(tests, test -> SqlText.of("count(*) FILTER (%s)", test))),
                    stored.from()))
            .get(0);
    for (int i = 0; i < counts.size(); i++) {
      if (!counts.get(i).equals("0")) {
        notes.accept(file + ": " + counts.get(i) + " " + findings.get(i));
      }
    }
  }

  private static Type type(Map<Form, Cells> cells) {
    Set<Form> forms = cells.keySet();
    if (forms.isEmpty()) {
      return Type.VARCHAR;
    }
    if (EnumSet.range(Form.WHOLE, Form.EXPONENT).containsAll(forms)) {
      Cells all = cells.values().stream().reduce(Cells::and).orElseThrow();
      int digits = all.wholeDigits + all.fractionDigits;
      if (forms.contains(Form.EXPONENT)) {
        return Type.DOUBLE;
      }
      if (digits > MOST_DIGITS) {
        return all.fractionDigits > 0 && all.wholeDigits <= BIGINT_DIGITS
            ? Type.DOUBLE
            : Type.VARCHAR;
      }
      if (all.fractionDigits == 0 && digits <= BIGINT_DIGITS) {
        return digits <= INTEGER_DIGITS ? Type.INTEGER : Type.BIGINT;
      }
      return Type.decimal(
          digits <= BIGINT_DIGITS ? BIGINT_DIGITS : MOST_DIGITS, all.fractionDigits);
    }
    if (EnumSet.of(Form.DATE, Form.TIMESTAMP).containsAll(forms)) {
      return forms.contains(Form.TIMESTAMP) ? Type.TIMESTAMP : Type.DATE;
    }
    return forms.equals(Set.of(Form.BOOLEAN)) ? Type.BOOLEAN : Type.VARCHAR;
  }

  /** Tells of each column that may not have been read as it was meant. */
  void report(String table) {
    columns.forEach(
        (name, cells) ->
            doubt(cells)
                .ifPresent(
                    doubt -> notes.accept("table " + table + ", column " + name + ": " + doubt)));
  }

  private static Optional<String> doubtAboutNumbers(Map<Form, Cells> cells) {
    Cells exponent = cells.get(Form.EXPONENT);
    if (exponent != null) {
      return Optional.of(
          "read as double because of \""
              + exponent.example
              + "\", so only 15 digits are exact; if these are codes or amounts, save them without an exponent");
    }
    if (cells.containsKey(Form.FRACTION)) {
      return Optional.empty();
    }
    Cells thousands = cells.get(Form.THOUSANDS_OR_FRACTION);
    Cells whole = cells.get(Form.WHOLE_WITH_POINT);
    if (whole == null) {
      return Optional.ofNullable(thousands)
          .map(
              found ->
                  "read the point in \""
                      + found.example
                      + "\" as a decimal point; if it marks thousands, save the file without it");
    }
    return thousands != null
        ? Optional.empty()
        : Optional.of(
            "read as "
                + type(cells)
                + " because of \""
                + whole.example
                + "\", though all its values are whole; for an integer, save them without the point");
  }

  private static Optional<String> doubt(Map<Form, Cells> cells) {
    if (!type(cells).isText()) {
      return doubtAboutNumbers(cells);
    }
    double all = cells.values().stream().mapToLong(Cells::count).sum();
    boolean isMostlyText =
        cells.containsKey(Form.TEXT) && cells.get(Form.TEXT).count > (1 - MOSTLY) * all;
    for (Form form : List.of(Form.MARKER, Form.TEXT, Form.LOCAL_DATE, Form.LOCAL_NUMBER)) {
      if (cells.containsKey(form) && (form == Form.MARKER || !isMostlyText)) {
        String example = Json.print(Json.value(cells.get(form).example));
        return Optional.of(
            switch (form) {
              case MARKER ->
                  "read as text, "
                      + example
                      + " included; if that stands for NULL, set the source's \"null\" to it and the column's \"type\"";
              case LOCAL_DATE ->
                  "read as text because of "
                      + example
                      + "; dates are written as 2024-12-31 or 2024-12-31 23:59:59";
              case LOCAL_NUMBER ->
                  "read as text because of " + example + "; numbers are written as 1234.5";
              default ->
                  "read as text because of " + example + ", though most of its values are not";
            });
      }
    }
    return Optional.empty();
  }
}
