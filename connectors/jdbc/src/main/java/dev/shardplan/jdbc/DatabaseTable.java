package dev.shardplan.jdbc;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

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
      SELECT nspname, relname, attname,
        format_type(coalesce(nullif(typbasetype, 0), atttypid), greatest(atttypmod, typtypmod)),
        attcollation NOT IN (0, 100)
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
      WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND attnum > 0 AND NOT attisdropped
        AND lower(relname::text COLLATE "default") = lower(%s)
        AND (lower(nspname::text COLLATE "default") = lower(%s) OR %s AND pg_table_is_visible(c.oid))
      """;

  private static final String DUCKDB_COLUMNS =
      """
      SELECT schema_name, table_name, column_name, data_type, true FROM duckdb_columns()
      WHERE database_name = current_database() AND lower(table_name) = lower(%s)
        AND (lower(schema_name) = lower(%s) OR %s AND schema_name = current_schema())
      """;

  private record Entry(String schema, String table, StoredColumn column) {}

  @Override
  public StoredTable inspect(Connection connection, List<Table.Attribute> columns)
      throws SQLException {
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
                    new StoredColumn(row.getString(3), row.getString(4), row.getBoolean(5))));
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
    return StoredColumn.match(from, mapAll(own, Entry::column), columns, database.dialect());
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
