package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import java.util.List;

/**
 * A type for random tables, with how each database stores it.
 *
 * @param texts six values, some equal to others, of which the third is below the fifth
 */
record DrawnType(Type type, String inPostgres, String inDuckDb, List<String> texts) {
  static final DrawnType INTEGER = of("integer", "integer", "integer", "0|1|2|3|4|5");

  static final List<DrawnType> OTHERS =
      List.of(
          of("real", "real", "real", "-0|0|0.1|16777216|Infinity|NaN"),
          of(
              "time",
              "time",
              "time",
              "00:00|00:00:00.000001|08:00|08:00:00.5|12:00|23:59:59.999999"),
          instants("timestamptz"),
          instants("timestamptz('America/Los_Angeles')"),
          of(
              "uuid",
              "uuid",
              "uuid",
              "0X|0X|1X|7X|8X|fX".replace("X", "0000000-0000-0000-0000-000000000001")),
          of("bytea", "bytea", "blob", "\\x|\\x00|\\x0000|\\x5c|\\x80|\\xff"),
          of("inet", "inet", "text", "10.0.0.1/8|10.0.0.1/32|10.0.0.1|10.0.0.10|::1|2001:DB8::1"),
          of("citext", "citext", "text", "i|İ|I|Z|é|É"),
          of(
              "jsonb",
              "jsonb",
              "json",
              "null|\"a\"|1.0|1|{\"a\": 1, \"b\": 2}|{\"b\": 2, \"a\": 1.0}"),
          of("enum('z','it''s','b','a?')", "label", "label", "z|z|it's|b|a?|a?"),
          of("enum('a?','b','it''s','z')", "label", "text", "a?|a?|b|it's|z|z"),
          of("varchar[]", "varchar(9)[]", "text", "{}|{A}|{B}|{a}|{a,NULL}|{NULL}"),
          of("struct(a integer, b varchar)", "pair", "text", "(1,B)|(1,a)|(1,)|(2,a)|(,a)|(,)"));

  private static DrawnType of(String type, String inPostgres, String inDuckDb, String texts) {
    return new DrawnType(Type.parse(type), inPostgres, inDuckDb, List.of(texts.split("\\|")));
  }

  private static DrawnType instants(String type) {
    return of(
        type,
        "timestamptz",
        "timestamptz",
        "2024-03-10 09:59:59Z|2024-11-03 06:59:59Z|2024-11-03 01:30:00-07|2024-11-03 08:30:00Z|2024-11-03 01:30:00-08|2024-11-04 00:00:00Z");
  }

  /** Creates the types that the stored ones name. */
  static String prelude(Dialect dialect) {
    return "CREATE TYPE label AS ENUM ('z', 'it''s', 'b', 'a?')"
        + (dialect == Dialect.DUCKDB
            ? ""
            : "; CREATE EXTENSION citext; CREATE TYPE pair AS (a integer, b text)");
  }

  String stored(Dialect dialect) {
    return dialect == Dialect.DUCKDB ? inDuckDb : inPostgres;
  }

  List<Object> values() {
    return mapAll(texts, type::fromText);
  }

  String constant(Object value) {
    return value == null ? "NULL" : "'" + type.toText(value).replace("'", "''") + "'";
  }

  String constant(Object value, Dialect dialect) {
    return stored(dialect).equals("blob")
        ? "unhex(" + constant(value).replace("\\x", "") + ")"
        : constant(value);
  }

  @Override
  public String toString() {
    return type.toString();
  }
}
