package dev.shardplan.sql.writer;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;

/** The databases that SQL can be written for. */
public enum Dialect {
  POSTGRESQL,
  DUCKDB;

  private static final int DUCKDB_DIGITS = 38;

  /** Whether the database has a type with the same values, order and equality. */
  public boolean has(Type type) {
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, CHAR, VARCHAR -> true;
      case DATE, TIMESTAMP, TIMESTAMPTZ, TIME, UUID, BYTEA -> true;
      case DECIMAL ->
          this == POSTGRESQL || (type.precision() > 0 && type.precision() <= DUCKDB_DIGITS);
      case INTERVAL, INET -> this == POSTGRESQL;
      case ARRAY -> this == POSTGRESQL && !type.element().isNested() && has(type.element());
      // PostgreSQL cannot spell an enum that it has not been told of.
      case ENUM -> this == DUCKDB && !type.labels().isEmpty();
      case CITEXT, JSONB, STRUCT, MAP, OPAQUE, NULL -> false;
    };
  }

  /** Whether the database finds the same values equal, though it may order them otherwise. */
  public boolean equates(Type type) {
    return has(type)
        || (this == POSTGRESQL && (type.kind() == Type.Kind.ENUM || type.equals(Type.JSONB)));
  }

  /**
   * The database's own cast, which may round. Text is neither cut nor padded. What the database has
   * no type for becomes text.
   */
  public SqlText cast(SqlText value, Type type) {
    return SqlText.of("CAST(%s AS %s)", value, new SqlText(nameOf(type), ImmutableList.of()));
  }

  private String nameOf(Type type) {
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL, REAL -> type.toString();
      case DATE, TIMESTAMP, TIME, INTERVAL, UUID, BYTEA -> type.toString();
      case DOUBLE -> "double precision";
      case TIMESTAMPTZ -> "timestamptz";
      case INET, JSONB -> equates(type) ? type.toString() : "text";
      case ARRAY -> has(type) ? nameOf(type.element()) + "[]" : "text";
      case ENUM ->
          has(type)
              ? type.labels().stream()
                  .map(label -> "'" + label.replace("'", "''") + "'")
                  .collect(joining(", ", "ENUM(", ")"))
              : "text";
      case CHAR, VARCHAR, CITEXT, STRUCT, MAP, OPAQUE, NULL -> "text";
    };
  }

  /** The text under the collation that compares code points, given that it is stored as UTF-8. */
  public SqlText byCodePoint(SqlText text) {
    return SqlText.of("(%s COLLATE \"C\")", text);
  }
}
