package dev.shardplan.conformance.random;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/**
 * A family of types, with so few values that joins match and groups repeat. A column's name has one
 * kind in all tables, so that they can be joined with USING.
 */
enum Kind {
  WHOLE("b", List.of("bigint", "integer", "smallint"), "-1", "0", "1", "1", "2", "2", "3", "4"),
  DECIMAL("m", List.of("decimal(12,2)", "decimal(8,1)"), "-1.0", "0.0", "0.5", "1.0", "2.0", "2.5"),
  /** Halves, so that a sum is the same in any order. */
  DOUBLE("f", List.of("double precision"), "-1", "-0", "0", "0.5", "1", "2", "2.5"),
  TEXT("s", List.of("varchar", "varchar(5)"), "", "1", "A", "a", "ab", "b", "é"),
  DATE("d", List.of("date"), "2023-12-31", "2024-01-01", "2024-01-02", "2024-02-29"),
  BOOLEAN("p", List.of("boolean"), "false", "true"),
  NUMERIC("n", List.of("decimal"), "0", "0.0", "1", "1.0", "1.00", "2.5", "2.50"),
  REAL("r", List.of("real"), "-1", "-0", "0", "0.1", "1", "2.5", "NaN"),
  INTERVAL(
      "iv",
      List.of("interval"),
      "-1 hour",
      "0 seconds",
      "1 day",
      "24 hours",
      "1 month",
      "30 days",
      "720 hours"),
  /** Berlin skips the third, and has the last twice. */
  TIMESTAMP(
      "ts",
      List.of("timestamp"),
      "2024-01-01 00:00:00",
      "2024-03-30 02:30:00",
      "2024-03-31 02:30:00",
      "2024-03-31 03:00:00",
      "2024-10-27 02:30:00"),
  /** Around the changes of the clocks in Berlin, and in Havana, where midnight comes twice. */
  TIMESTAMPTZ(
      "tz",
      List.of("timestamptz"),
      "2024-01-01 00:00:00+01",
      "2024-01-01 00:00:00+00",
      "2024-03-30 02:30:00+01",
      "2024-03-31 03:00:00+02",
      "2024-10-27 02:30:00+02",
      "2024-10-27 02:00:00+01",
      "2024-10-27 02:30:00+01",
      "2024-11-03 00:30:00-04",
      "2024-11-03 00:30:00-05"),
  TIME("tm", List.of("time"), "00:00:00", "02:30:00", "02:30:00.000001", "23:59:59.5"),
  /** Java orders the halves of a UUID, and bytes, with their signs. */
  UUID(
      "u",
      List.of("uuid"),
      "00000000-0000-0000-0000-000000000000",
      "00000000-0000-0000-7fff-000000000001",
      "00000000-0000-0000-8000-000000000001",
      "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
      "ffffffff-ffff-ffff-ffff-ffffffffffff"),
  BYTEA("y", List.of("bytea"), "\\x", "\\x00", "\\x0000", "\\x61", "\\x80", "\\xff00"),
  INET(
      "ip",
      List.of("inet"),
      "9.0.0.1",
      "10.0.0.0/8",
      "10.0.0.1/8",
      "10.0.0.0",
      "192.168.0.1",
      "::1",
      "::ffff:9.0.0.1"),
  CITEXT("ci", List.of("citext"), "", "_", "A", "a", "aB", "Ab", "É", "é"),
  ENUM("e", List.of("enum('new','paid','Sent','done')"), "new", "paid", "Sent", "done"),
  JSONB(
      "j",
      List.of("jsonb"),
      "null",
      "[]",
      "\"1\"",
      "1",
      "1.0",
      "true",
      "[1, 2]",
      "{\"b\": 1, \"aa\": 2}",
      "{\"aa\": 2.0, \"b\": 1}"),
  NUMBERS(
      "ns",
      List.of("decimal[]"),
      "{}",
      "{1}",
      "{1.0}",
      "{1,2}",
      "{1,NULL}",
      "{10}",
      "{2}",
      "{NULL}"),
  TEXTS("ss", List.of("varchar[]"), "{}", "{\"\"}", "{a,b}", "{\"a,b\"}", "{NULL}", "{\"NULL\"}"),
  STRUCT(
      "st",
      List.of("struct(n decimal, s varchar)"),
      "(1,a)",
      "(1.0,a)",
      "(1,\"\")",
      "(1,)",
      "(10,\"a b\")",
      "(2,a)",
      "(,)"),
  /** In ascending order, and as they are shown: the referee knows no more of maps than this. */
  MAP("mp", List.of("map(varchar, integer)"), "{}", "{a=1}", "{a=1,b=2}", "{a=NULL}", "{b=1}");

  /** Any table may have these. */
  static final ImmutableList<Kind> COMMON =
      ImmutableList.of(WHOLE, DECIMAL, DOUBLE, TEXT, DATE, BOOLEAN);

  /** Tables that are drawn together share a few of these, so that their columns meet. */
  static final ImmutableList<Kind> FEATURED =
      ImmutableList.copyOf(values()).subList(COMMON.size(), values().length);

  final String column;

  /** The widest comes first. */
  final ImmutableList<String> types;

  final Type type;

  /** As text. */
  final ImmutableList<String> values;

  Kind(String column, List<String> types, String... values) {
    this.column = column;
    this.types = ImmutableList.copyOf(types);
    this.type = Type.parse(types.get(0));
    this.values = ImmutableList.copyOf(values);
  }

  /** Other texts that a query may hold. What a local time means depends on the time zone. */
  List<String> otherSpellings() {
    return switch (this) {
      case TIMESTAMPTZ ->
          List.of("2024-01-01", "2024-03-31 02:00", "2024-10-27 02:30", "2024-10-27T00:30:00Z");
      case TIME -> List.of("2:30", "23:59:59.500");
      case UUID ->
          List.of("A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "{00000000000000008000000000000001}");
      case BYTEA -> List.of("a", "\\000", "\\xFF00");
      case INET -> List.of("9.0.0.1/32", "0:0:0:0:0:0:0:1");
      case JSONB -> List.of("1e0", "[1.00,2]", "{\"b\":0,\"aa\":2,\"b\":1}");
      case NUMBERS -> List.of("{ 1.00, null }");
      case MAP -> List.of(Referee.UNSORTED_MAP);
      default -> values;
    };
  }

  /** Whether some values are equal and yet not the same. */
  boolean hasTwins() {
    return switch (this) {
      case DECIMAL, DOUBLE, NUMERIC, REAL, INTERVAL, CITEXT, JSONB, NUMBERS, STRUCT -> true;
      default -> false;
    };
  }

  boolean hasExactSum() {
    return (type.isNumber() && this != REAL) || this == INTERVAL;
  }

  /** A stand-in that equal values share. */
  Object key(Object value) {
    return value == null ? null : type.key(type.fromText(value.toString()));
  }

  String cast(String expression) {
    return "CAST(" + expression + " AS " + types.get(0) + ")";
  }

  /** SQL has no way to write a struct's type, or a map's. */
  boolean isCastTarget() {
    return this != STRUCT && this != MAP;
  }

  /** A constant of this kind, wherever it stands. */
  String literal(String value) {
    if (!isCastTarget()) {
      return "COALESCE((SELECT %s FROM t0 LIMIT 0), %s)"
          .formatted(column, value == null ? "NULL" : Referee.untyped(value, this));
    }
    if (value == null) {
      return cast("NULL");
    }
    return switch (this) {
      case WHOLE, DECIMAL, BOOLEAN -> value;
      case TEXT -> quoted(value);
      case DATE -> "DATE " + quoted(value);
      default -> cast(quoted(value));
    };
  }

  static String quoted(Object value) {
    return "'" + value + "'";
  }
}
