package dev.shardplan.jdbc;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;

/**
 * A type of PostgreSQL or, for a domain, the type beneath it.
 *
 * @param name as SQL must spell it in this session
 * @param schema where it and its operators are
 */
record PostgresType(String name, String schema, Type type, boolean isDomain) implements StoredType {
  /** A domain over an enum has none of the enum's operators. */
  @Override
  public SqlText exact(SqlText value) {
    return isDomain && type.kind() == Type.Kind.ENUM ? cast(value) : value;
  }

  SqlText cast(SqlText value) {
    return SqlText.of("CAST(%s AS %s)", value, new SqlText(name, ImmutableList.of()));
  }

  @Override
  public SqlText text(SqlText value) {
    return Dialect.POSTGRESQL.cast(value, Type.VARCHAR);
  }
}
