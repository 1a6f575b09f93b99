package dev.shardplan.jdbc;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.ZoneOffset;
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

  private static final String OFFSET = "( ?([+-]\\d\\d(:?\\d\\d)?|Z|UTC))";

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
    if (type.isText() || type.equals(Type.CITEXT) || type.kind() == Type.Kind.OPAQUE) {
      return cell;
    }
    boolean keepsSpaces = type.kind() == Type.Kind.ENUM || type.equals(Type.BYTEA);
    SqlText trimmed = keepsSpaces ? cell : SqlText.of("trim(%s, ' ')", cell);
    SqlText text =
        type.isNumber()
            ? plainNumber(trimmed)
            : type.isPointInTime() ? plainMoment(trimmed, trimmed) : trimmed;
    if (!Dialect.DUCKDB.has(type)) {
      return SqlText.of("NULLIF(%s, '')", text);
    }
    Form form = formOf(type);
    SqlText converted = converted(text, type);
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

  /** A cell that has its type's form; NULL if the type has no such value all the same. */
  private static SqlText converted(SqlText text, Type type) {
    SqlText cast = tryCast(text, type);
    return switch (type.kind()) {
      // DuckDB makes a number that is too large infinite, and one that is too small zero.
      case REAL, DOUBLE ->
          SqlText.of(
              "CASE WHEN NOT (isinf(%s) OR %s = 0) THEN %s WHEN NOT regexp_matches(%s, '^[^eE]*[1-9]') THEN %s END",
              cast, cast, cast, text, cast);
      case TIMESTAMPTZ ->
          SqlText.of(
              "CASE WHEN regexp_matches(%s, %s) THEN %s ELSE %s END",
              text,
              SqlText.parameter(":.*" + OFFSET + "$"),
              tryCast(
                  SqlText.of(
                      "regexp_replace(regexp_replace(%s, ' ?(Z|UTC)$', '+00'), ' ([+-])', '\\1')",
                      text),
                  type),
              inZone(tryCast(text, Type.TIMESTAMP), type.zone()));
      case BYTEA ->
          SqlText.of(
              "CASE WHEN starts_with(%s, '\\x') THEN %s ELSE encode(%s) END",
              text, FileGroup.fromText(text, type), text);
      default -> cast;
    };
  }

  private static SqlText tryCast(SqlText text, Type type) {
    return SqlText.of("TRY_%s", Dialect.DUCKDB.cast(text, type));
  }

  /** DuckDB knows zones by their names alone. */
  private static SqlText inZone(SqlText timestamp, ZoneId zone) {
    return zone.normalized() instanceof ZoneOffset offset
        ? SqlText.of(
            "timezone('UTC', %s - to_seconds(" + offset.getTotalSeconds() + "))", timestamp)
        : SqlText.of("timezone(%s, %s)", SqlText.parameter(zone.getId()), timestamp);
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
      case REAL, DOUBLE ->
          number(
              "(?i)[+-]?((\\d+\\.?\\d*|\\.\\d+)(e[+-]?\\d+)?|inf|infinity|nan)", "1234.5 or 1.2e3");
      case DATE ->
          new Form(
              DATE + "([ T]00:00(:00(\\.0+)?)?)?",
              dateFormat.isEmpty() ? "2024-12-31" : dateFormat,
              "; for another form set \"dateFormat\"");
      case TIMESTAMP ->
          timestamp(DATE + "([ T]\\d\\d?:\\d\\d(" + SECONDS + "Z?)?)?", "2024-12-31 23:59:59");
      case TIMESTAMPTZ ->
          timestamp(
              DATE + "([ T]\\d\\d?:\\d\\d(" + SECONDS + ")?" + OFFSET + "?)?",
              "2024-12-31 23:59:59+01:00");
      case TIME -> new Form("([01]?\\d|2[0-3]):\\d\\d(" + SECONDS + ")?", "23:59:59", "");
      case UUID ->
          new Form(
              "([[:xdigit:]]{4}-?){7}[[:xdigit:]]{4}|\\{.{32,36}\\}", "32 hexadecimal digits", "");
      case BYTEA -> new Form("\\\\x([[:xdigit:]]{2})*|[^\\\\]*", "\\x00ff", "");
      case ENUM -> new Form("(?s).+", "its labels", "");
      default -> number("[+-]?\\d+(\\.0+)?", "1234");
    };
  }

  private Form number(String pattern, String example) {
    return new Form(
        pattern,
        example.replace(".", decimalSeparator),
        "; change the type, or for another form set \"decimalSeparator\", \"thousands\" or \"null\"");
  }

  private Form timestamp(String pattern, String example) {
    return new Form(
        pattern,
        timestampFormat.isEmpty() ? example : timestampFormat,
        "; for another form set \"timestampFormat\"");
  }
}
