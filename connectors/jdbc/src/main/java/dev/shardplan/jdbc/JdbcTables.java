package dev.shardplan.jdbc;

import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.cluster.adapter.TableLevel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.Pattern;

/** Makes the tables of {@code jdbc} sources: a table or view in PostgreSQL or DuckDB. */
public final class JdbcTables implements TableFactory {
  private static final Pattern HOLDS_PASSWORD =
      Pattern.compile("(?i)(password|pwd|token)\\s*(=|%3d)|//[^/]*:.*@");
  private static final String KEEP_IT_OUT =
      "a password does not belong in a cluster state; put it in an environment variable, and name that in \"passwordEnv\"";

  /** For {@link ServiceLoader}. */
  public JdbcTables() {}

  /**
   * Closes the connections that are kept for later queries. They close by themselves when they have
   * been idle for a while, and when the process ends.
   */
  public static void closeIdleConnections() {
    ConnectionPool.closeAll();
  }

  @Override
  public String type() {
    return "jdbc";
  }

  @Override
  public ScannableTable create(SourceDefinition source) {
    JsonInput json = source.json();
    Database database = database(json.get("url"), json, source.directory());
    List<Database> copies = new ArrayList<>();
    for (JsonInput url : json.list("copies")) {
      Database copy = database(url, json, source.directory());
      if (copy.dialect() != database.dialect()) {
        throw url.error("a copy is in the same kind of database as \"url\"");
      }
      copies.add(copy);
    }
    int dot = source.table().lastIndexOf('.');
    // A table's own schema counts only along with its own name.
    String ownSchema = dot < 0 || json.has("table") ? "" : source.table().substring(0, dot);
    return SqlTable.of(
        database,
        copies,
        new DatabaseTable(
            database,
            json.optional("schema").map(JsonInput::name).orElse(ownSchema),
            json.optional("table").map(JsonInput::name).orElse(source.table().substring(dot + 1))),
        source,
        TableLevel.TRANSLATABLE);
  }

  private static Database database(JsonInput url, JsonInput json, Path directory) {
    if (json.has("password")) {
      throw json.get("password").error(KEEP_IT_OUT);
    }
    if (url.node().asText().startsWith(DuckDb.SCHEME)) {
      json.allowing("type", "url", "copies", "schema", "table", "level");
      return DuckDb.read(url, directory);
    }
    if (HOLDS_PASSWORD.matcher(url.node().asText()).find()) {
      throw url.error(KEEP_IT_OUT);
    }
    if (!url.node().asText().startsWith(Postgres.SCHEME)) {
      throw url.error(
          "expected a URL that starts with " + Postgres.SCHEME + " or " + DuckDb.SCHEME);
    }
    return Postgres.read(
        url,
        json.allowing("type", "url", "copies", "schema", "table", "level", "user", "passwordEnv"));
  }
}
