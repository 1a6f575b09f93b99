package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/**
 * A table or view of a database, found without regard to case.
 *
 * @param schema empty for wherever the database looks by default
 */
record DatabaseTable(Database database, String schema, String table) implements Storage {
  /** Collation 100 is the database's default, under which only the same characters are equal. */
  private static final String POSTGRES_COLUMNS =
      """
      SELECT nspname, relname, attname, atttypid, atttypmod, attcollation NOT IN (0, 100)
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
      WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND attnum > 0 AND NOT attisdropped
        AND lower(relname::text COLLATE "default") = lower(%s)
        AND (lower(nspname::text COLLATE "default") = lower(%s) OR %s AND pg_table_is_visible(c.oid))
      ORDER BY attnum
      """;

  private static final String DUCKDB_COLUMNS =
      """
      SELECT schema_name, table_name, column_name, data_type, 0, true FROM duckdb_columns()
      WHERE database_name = current_database() AND lower(table_name) = lower(%s)
        AND (lower(schema_name) = lower(%s) OR %s AND schema_name = current_schema())
      ORDER BY column_index
      """;

  /** A column. PostgreSQL gives its type as a number and a modifier. */
  private record Entry(
      String schema, String table, String column, String type, int modifier, boolean isCollated) {}

  /** The table as it is now. */
  record Description(SqlText from, List<StoredColumn> columns) {}

  @Override
  public StoredTable inspect(Connection connection, List<Table.Attribute> columns)
      throws SQLException {
    Description stored = describe(connection);
    StoredTable matched =
        StoredColumn.match(stored.from, stored.columns, columns, database.dialect());
    return database.dialect() == Dialect.DUCKDB
        ? matched
        : new StoredTable(
            matched.from(),
            matched.column(),
            PostgresLookup.of(
                connection,
                StoredColumn.find(stored.columns, columns),
                mapAll(columns, Table.Attribute::type)));
  }

  Description describe(Connection connection) throws SQLException {
    List<Entry> entries =
        Queries.list(
            connection,
            SqlText.of(
                database.dialect() == Dialect.POSTGRESQL ? POSTGRES_COLUMNS : DUCKDB_COLUMNS,
                SqlText.parameter(table),
                SqlText.parameter(schema),
                SqlText.parameter(schema.isEmpty())),
            row ->
                new Entry(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getInt(5),
                    row.getBoolean(6)));
    if (entries.isEmpty()) {
      throw new SQLException("no such table");
    }
    List<Entry> own =
        named(
            "table",
            table,
            schema.isEmpty() ? entries : named("schema", schema, entries, Entry::schema),
            Entry::table);
    SqlText from =
        SqlText.of("%s.%s", SqlText.name(own.get(0).schema), SqlText.name(own.get(0).table));
    if (database.dialect() == Dialect.DUCKDB) {
      return new Description(
          from, mapAll(own, entry -> new StoredColumn(entry.column, entry.type, entry.isCollated)));
    }
    PostgresTypes types =
        new PostgresTypes(connection, mapAll(own, entry -> Long.valueOf(entry.type)));
    return new Description(
        from,
        mapAll(
            own,
            entry ->
                new StoredColumn(
                    entry.column,
                    types.get(Long.parseLong(entry.type), entry.modifier),
                    entry.isCollated)));
  }

  private static List<Entry> named(
      String what, String name, List<Entry> entries, Function<Entry, String> nameOf) {
    List<String> names = entries.stream().map(nameOf).distinct().toList();
    String found = names.get(StoredColumn.indexOf(what, name, names));
    return keepIf(entries, entry -> nameOf.apply(entry).equals(found));
  }

  @Override
  public String toString() {
    return (schema.isEmpty() ? "" : schema + ".") + table + " in " + database;
  }
}
