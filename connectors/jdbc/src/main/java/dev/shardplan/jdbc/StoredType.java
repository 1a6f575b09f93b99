package dev.shardplan.jdbc;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.SqlText;

/** A type of a database. */
interface StoredType {
  /** What the database calls it. */
  String name();

  /** The type to declare for it. */
  Type type();

  /** A value of it as one that our type can hold. The query fails on any that would be changed. */
  SqlText exact(SqlText value);

  /** A value of it as the text that {@link Type#fromText} reads. */
  SqlText text(SqlText value);

  /** As {@link #text(SqlText)}, for a declared type whose structs may have gained fields. */
  default SqlText text(SqlText value, Type declared) {
    return text(value);
  }

  /** A value of it as the database's own text, which loses nothing. */
  default SqlText shown(SqlText value) {
    return text(value);
  }

  /** The type in which a column that is declared as plain {@code opaque} is read. */
  default Type typeOfOpaque() {
    return type().hasEquality() ? type() : Type.opaque(name());
  }
}
