package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the tables and declared keys of a database, or of several that are shards of one. */
final class DatabaseCatalog {
  private static final String DUCKDB = "jdbc:duckdb:";
  private static final Splitter NAMES = Splitter.on('\u001f').omitEmptyStrings();

  private static final String POSTGRES_COLUMNS =
      """
      SELECT nspname, relname, attname,
        format_type(coalesce(nullif(typbasetype, 0), atttypid), greatest(atttypmod, typtypmod)),
        (NOT attnotnull OR relkind = 'f')::text
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
      WHERE relkind IN ('r', 'p', 'm') AND NOT relispartition AND relispopulated
        AND attnum > 0 AND NOT attisdropped AND nspname !~ '^(pg_|information_schema$)'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
      ORDER BY nspname, relname, attnum
      """;

  /** A key does not cover the rows of inheriting tables, and row security may hide a partner. */
  private static final String POSTGRES_KEYS =
      """
      SELECT n.nspname, c.relname,
        (SELECT string_agg(attname, chr(31) ORDER BY i) FROM unnest(conkey) WITH ORDINALITY u(num, i)
          JOIN pg_attribute ON attrelid = conrelid AND attnum = num),
        fn.nspname, f.relname,
        (SELECT string_agg(attname, chr(31) ORDER BY i) FROM unnest(confkey) WITH ORDINALITY u(num, i)
          JOIN pg_attribute ON attrelid = confrelid AND attnum = num)
      FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN pg_class f ON f.oid = confrelid LEFT JOIN pg_namespace fn ON fn.oid = f.relnamespace
      WHERE contype IN ('p', 'f') AND convalidated AND conparentid = 0
        AND NOT (c.relhassubclass AND c.relkind = 'r') AND f.relrowsecurity IS NOT TRUE
      ORDER BY conname
      """;

  private static final String DUCKDB_COLUMNS =
      """
      SELECT schema_name, table_name, column_name, data_type, is_nullable::text FROM duckdb_columns()
      WHERE database_name = current_database() AND table_oid IN (SELECT table_oid FROM duckdb_tables())
      ORDER BY schema_name, table_name, column_index
      """;

  private static final String DUCKDB_KEYS =
      """
      SELECT schema_name, table_name, array_to_string(constraint_column_names, chr(31)),
        schema_name, referenced_table, array_to_string(referenced_column_names, chr(31))
      FROM duckdb_constraints()
      WHERE database_name = current_database() AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')
      ORDER BY constraint_index
      """;

  /** Who logs in, and the environment variable that holds the password. */
  record Login(@Nullable String user, @Nullable String passwordVariable) {}

  private DatabaseCatalog() {}

  static Collection<Declaration> read(
      List<String> urls, Login login, Scratch scratch, Consumer<String> notes) {
    List<ObjectNode> sources = mapAll(urls, url -> source(url, login, scratch));
    if (Set.copyOf(sources).size() < sources.size()) {
      throw new InvalidInputException("a URL is named twice, which would count its rows twice");
    }
    Map<String, Declaration> tables = new LinkedHashMap<>();
    for (ObjectNode source : sources) {
      read(source, scratch)
          .forEach(
              (name, shard) -> {
                Declaration whole = tables.putIfAbsent(name, shard);
                if (whole != null) {
                  addShard(whole, shard);
                }
              });
    }
    List<Declaration> sharded =
        keepIf(
            tables.values(),
            table ->
                urls.size() > 1 && !(table.primaryKey.isEmpty() && table.foreignKeys.isEmpty()));
    for (Declaration table : sharded) {
      table.primaryKey.clear();
      table.foreignKeys.clear();
    }
    if (!sharded.isEmpty()) {
      notes.accept(
          "left out the keys of "
              + String.join(", ", mapAll(sharded, table -> table.name))
              + ", since a shard's key need not hold across shards; add those that do");
    }
    return tables.values();
  }

  private static void addShard(Declaration whole, Declaration shard) {
    Map<String, Declaration.Field> others =
        Maps.uniqueIndex(shard.columns, Declaration.Field::name);
    if (others.size() != whole.columns.size()
        || !whole.columns.stream()
            .allMatch(
                own ->
                    others.containsKey(own.name())
                        && others.get(own.name()).type().equals(own.type()))) {
      throw new InvalidInputException("its shards have different columns or types")
          .at("table " + whole.name);
    }
    whole.columns.replaceAll(own -> own.nullable() ? own : requireNonNull(others.get(own.name())));
    whole.sources.addAll(shard.sources);
  }

  private static ObjectNode source(String url, Login login, Scratch scratch) {
    ObjectNode source = Json.typed("jdbc");
    if (url.startsWith(DUCKDB)) {
      return source.put(
          "url", DUCKDB + scratch.relative(FileCatalog.existing(url.substring(DUCKDB.length()))));
    }
    source.put("url", url);
    if (login.user != null) {
      source.put("user", login.user);
    }
    return login.passwordVariable == null
        ? source
        : source.put("passwordEnv", login.passwordVariable);
  }

  private static Map<String, Declaration> read(ObjectNode source, Scratch scratch) {
    Map<String, Declaration> tables = new LinkedHashMap<>();
    try (SourceConnection database = scratch.open(source, "the catalog")) {
      boolean isPostgres = database.dialect() == Dialect.POSTGRESQL;
      String usual = database.rows(SqlText.of("SELECT current_schema()")).get(0).get(0);
      for (List<String> row :
          database.rows(SqlText.of(isPostgres ? POSTGRES_COLUMNS : DUCKDB_COLUMNS))) {
        Declaration table =
            tables.computeIfAbsent(tableName(row.get(0), row.get(1)), Declaration::new);
        if (table.sources.isEmpty()) {
          boolean isImplied =
              !row.get(1).contains(".")
                  && (!table.name.equals(row.get(1)) || row.get(0).equals(usual));
          table.sources.add(
              isImplied
                  ? source
                  : source.deepCopy().put("schema", row.get(0)).put("table", row.get(1)));
        }
        table.columns.add(
            new Declaration.Field(
                row.get(2), SourceConnection.typeOf(row.get(3)), Boolean.parseBoolean(row.get(4))));
      }
      for (List<String> row : database.rows(SqlText.of(isPostgres ? POSTGRES_KEYS : DUCKDB_KEYS))) {
        Declaration table = tables.get(tableName(row.get(0), row.get(1)));
        if (table != null && row.get(4) == null) {
          table.primaryKey.addAll(NAMES.splitToList(row.get(2)));
        } else if (table != null) {
          table.foreignKeys.add(
              new Declaration.Reference(
                  NAMES.splitToList(row.get(2)),
                  tableName(row.get(3), row.get(4)),
                  NAMES.splitToList(row.get(5))));
        }
      }
      if (tables.isEmpty()) {
        throw new InvalidInputException("there is no table that may be read")
            .at(database.toString());
      }
    }
    return tables;
  }

  /** A table of the usual schema goes by its own name. */
  static String tableName(String schema, String table) {
    return schema.matches("|public|main") ? table : schema + "." + table;
  }
}
