package dev.shardplan.jdbc;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;

/**
 * Turns the text cells of a CSV file into values. Each is checked before it is cast: by itself
 * DuckDB would read 1.5 as the integer 2, and 01/02/03 as a date in the year 1. An option that is
 * not given is empty.
 */
record CsvCells(
    String decimalSeparator, String thousands, String dateFormat, String timestampFormat) {
  private static final String DATE = "\\d{4}-\\d\\d?-\\d\\d?";
  private static final String SECONDS = ":\\d\\d(\\.\\d{1,6}0*)?";

  /** What a cell of some type must look like, an example, and how to have others read. */
  private record Form(String pattern, String example, String advice) {}

  static CsvCells of(JsonInput source) {
    CsvCells cells =
        new CsvCells(
            source.optional("decimalSeparator").map(JsonInput::text).orElse("."),
            source.optional("thousands").map(JsonInput::text).orElse(""),
            source.optional("dateFormat").map(JsonInput::name).orElse(""),
            source.optional("timestampFormat").map(JsonInput::name).orElse(""));
    if (!cells.decimalSeparator.matches("[.,]")) {
      throw source.get("decimalSeparator").expected("a point or a comma");
    }
    if (!cells.thousands.matches("[^-+\\d]?") || cells.thousands.equals(cells.decimalSeparator)) {
      throw source.get("thousands").expected("one character other than the \"decimalSeparator\"");
    }
    return cells;
  }

  /** A trimmed cell as it would be written without any of these options. */
  SqlText plain(SqlText text) {
    return plainMoment(text, plainNumber(text));
  }

  private SqlText plainNumber(SqlText text) {
    SqlText number = text;
    if (!thousands.isEmpty()) {
      String mark = Pattern.quote(thousands);
      String grouped =
          "[+-]?[1-9]\\d{0,2}("
              + mark
              + "\\d{2,3})*"
              + mark
              + "\\d{3}(["
              + decimalSeparator
              + "]\\d*)?";
      number =
          SqlText.of(
              "CASE WHEN regexp_full_match(%s, %s) THEN replace(%s, %s, '') ELSE %s END",
              text, SqlText.parameter(grouped), text, SqlText.parameter(thousands), text);
    }
    // The two change places, so that a point which does not belong there is no decimal point.
    return decimalSeparator.equals(".")
        ? number
        : SqlText.of(
            "CASE WHEN contains(%s, ':') THEN %s ELSE translate(%s, ',.', '.,') END",
            text, text, number);
  }

  private SqlText plainMoment(SqlText text, SqlText otherwise) {
    return parsed(text, timestampFormat, "%s", parsed(text, dateFormat, "%s::DATE", otherwise));
  }

  /** DuckDB would take 24 for a year of four digits, and the word epoch for a date. */
  private static SqlText parsed(SqlText text, String format, String result, SqlText otherwise) {
    if (format.isEmpty()) {
      return otherwise;
    }
    SqlText moment = SqlText.of("try_strptime(%s, %s)", text, SqlText.parameter(format));
    return SqlText.of(
        "CASE WHEN year(%s) >= 100 AND regexp_matches(%s, '\\d') THEN %s::VARCHAR ELSE %s END",
        moment, text, SqlText.of(result, moment), otherwise);
  }

  /**
   * A cell in the column's type, or as text if DuckDB lacks that type.
   *
   * @param place the text that tells where the cell is
   */
  SqlText value(SqlText cell, Table.Attribute column, SqlText place) {
    Type type = column.type();
    if (type.isText() || type.equals(Type.OPAQUE)) {
      return cell;
    }
    SqlText trimmed = SqlText.of("trim(%s, ' ')", cell);
    SqlText text =
        type.isNumber()
            ? plainNumber(trimmed)
            : type.isDateOrTimestamp() ? plainMoment(trimmed, trimmed) : trimmed;
    if (!Dialect.DUCKDB.has(type)) {
      return SqlText.of("NULLIF(%s, '')", text);
    }
    Form form = formOf(type);
    SqlText converted = SqlText.of("TRY_%s", Dialect.DUCKDB.cast(text, type));
    SqlText complaint =
        SqlText.of(
            "error(%s || %s || left(%s, 60) || %s)",
            place,
            SqlText.parameter(", column " + column.name() + ": \""),
            cell,
            SqlText.parameter(
                "\" does not fit "
                    + type
                    + ", whose values are written as "
                    + form.example
                    + form.advice));
    return SqlText.of(
        "CASE WHEN regexp_full_match(%s, %s) THEN COALESCE(%s, %s) WHEN %s <> '' THEN %s END",
        text, SqlText.parameter(form.pattern), converted, complaint, trimmed, complaint);
  }

  private Form formOf(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> new Form("(?i)true|false|t|f|yes|no|y|n|1|0", "true or false", "");
      case DECIMAL -> {
        String fraction = "\\d{0," + type.scale() + "}0*";
        yield number(
            "[+-]?(\\d+(\\." + fraction + ")?|\\." + fraction + ")",
            BigDecimal.ONE.setScale(type.scale(), RoundingMode.UNNECESSARY).toPlainString());
      }
      case DOUBLE ->
          number(
              "(?i)[+-]?((\\d+\\.?\\d*|\\.\\d+)(e[+-]?\\d+)?|inf|infinity|nan)", "1234.5 or 1.2e3");
      case DATE ->
          new Form(
              DATE + "([ T]00:00(:00(\\.0+)?)?)?",
              dateFormat.isEmpty() ? "2024-12-31" : dateFormat,
              "; for another form set \"dateFormat\"");
      case TIMESTAMP ->
          timestamp(DATE + "([ T]\\d\\d?:\\d\\d(" + SECONDS + "Z?)?)?", "2024-12-31 23:59:59");
      default -> number("[+-]?\\d+(\\.0+)?", "1234");
    };
  }

  private Form number(String pattern, String example) {
    return new Form(
        pattern,
        example.replace(".", decimalSeparator),
        "; for another form set \"decimalSeparator\", \"thousands\" or \"null\"");
  }

  private Form timestamp(String pattern, String example) {
    return new Form(
        pattern,
        timestampFormat.isEmpty() ? example : timestampFormat,
        "; for another form set \"timestampFormat\"");
  }
}
