package dev.shardplan.sql.writer;

import dev.shardplan.algebra.type.Type;

/** The databases that SQL can be written for. */
public enum Dialect {
  POSTGRESQL,
  DUCKDB;

  private static final int DUCKDB_DIGITS = 38;

  /** Whether the database has a type with the same values, order and equality. */
  public boolean has(Type type) {
    return switch (type.kind()) {
      case DECIMAL ->
          this == POSTGRESQL || (type.precision() > 0 && type.precision() <= DUCKDB_DIGITS);
      case INTERVAL -> this == POSTGRESQL;
      case OPAQUE,
          NULL,
          REAL,
          CITEXT,
          TIME,
          TIMESTAMPTZ,
          UUID,
          BYTEA,
          INET,
          ENUM,
          JSONB,
          ARRAY,
          STRUCT,
          MAP ->
          false;
      default -> true;
    };
  }

  /** The database's own cast, which may round. Text is neither cut nor padded. */
  public SqlText cast(SqlText value, Type type) {
    String name =
        type.isText() ? "text" : type.equals(Type.DOUBLE) ? "double precision" : type.toString();
    return SqlText.of("CAST(%s AS " + name + ")", value);
  }

  /** The text under the collation that compares code points, given that it is stored as UTF-8. */
  public SqlText byCodePoint(SqlText text) {
    return SqlText.of("(%s COLLATE \"C\")", text);
  }
}
