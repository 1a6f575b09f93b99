package dev.shardplan.jdbc;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes a query fail in the database, where a pushed filter or aggregate would hide a bad value.
 */
final class Guards {
  private static final Pattern MARKED = Pattern.compile("(?s)<shardplan>(.*)</shardplan>");

  private Guards() {}

  /** The value, unless the condition is TRUE. In PostgreSQL the type is a number or text. */
  static SqlText failingIf(
      SqlText condition, String problem, SqlText value, Type type, Dialect dialect) {
    // PostgreSQL's SQL raises no error of its own choosing, but quotes a text that is no number.
    // The text rests on the row, since a constant would be cast before any row is read.
    SqlText failure =
        dialect == Dialect.DUCKDB
            ? SqlText.of("error(%s)", SqlText.parameter(problem))
            : dialect.cast(
                SqlText.of(
                    "CAST(%s || left(CAST(%s AS text), 0) AS integer)",
                    SqlText.parameter("<shardplan>" + problem + "</shardplan>"), value),
                type);
    return SqlText.of("CASE WHEN %s THEN %s ELSE %s END", condition, failure, value);
  }

  /** The problem that a guard named in PostgreSQL's message, or else the message. */
  static String problemIn(String message) {
    Matcher marked = MARKED.matcher(message);
    return marked.find() ? marked.group(1) : message;
  }
}
