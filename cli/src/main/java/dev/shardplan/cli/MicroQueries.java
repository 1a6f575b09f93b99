package dev.shardplan.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.json.Json;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.Map;

/** Made-up tables, and small queries over them that each lean on a few of an engine's rates. */
final class MicroQueries {
  static final ImmutableMap<String, String> ALL =
      ImmutableMap.<String, String>builder()
          .put("few rows", "SELECT sum(id) FROM kinds")
          .put(
              "few rows, many steps",
              "SELECT count(*) FROM (SELECT n, count(*) FROM (SELECT a.id % 7, count(*) AS n FROM kinds a JOIN kinds b ON a.id + 1 = b.id GROUP BY 1) x GROUP BY n) y")
          .put(
              "few rows, many scans",
              "SELECT max(n) FROM (SELECT id AS n FROM kinds UNION ALL SELECT owner FROM kinds UNION ALL SELECT kind FROM kinds UNION ALL SELECT -id FROM kinds) x")
          .put("read a column", "SELECT max(owner) FROM events")
          .put(
              "read and filter",
              "SELECT max(id), max(amount), max(rate) FROM events WHERE happened >= DATE '2001-06-01' AND kind < 30")
          .put("read text", "SELECT count(*) FROM events WHERE note LIKE '%abc%'")
          .put(
              "whole numbers",
              "SELECT sum((kind + 1) * (kind + 2) - owner % 7), sum(CASE WHEN kind > 50 THEN owner ELSE kind END) FROM events")
          .put("decimals", "SELECT sum(amount * rate), sum(amount + rate), sum(amount) FROM events")
          .put(
              "few groups",
              "SELECT kind, count(*), sum(amount), max(happened) FROM events GROUP BY kind")
          .put(
              "many groups",
              "SELECT max(n) FROM (SELECT owner, count(*) AS n FROM events GROUP BY owner) x")
          .put(
              "join few rows",
              "SELECT max(e.owner + k.id) FROM events e JOIN kinds k ON e.kind = k.id")
          .put(
              "join some rows",
              "SELECT max(o.id + e.id) FROM events e JOIN owners o ON e.owner = o.id WHERE o.kind < 5")
          .put(
              "join more rows",
              "SELECT max(o.id + e.id) FROM events e JOIN owners o ON e.owner = o.id WHERE o.kind < 25")
          .put(
              "join many rows",
              "SELECT max(o.kind + e.kind) FROM events e JOIN owners o ON e.owner = o.id")
          .put(
              "join wide rows",
              "SELECT count(*) FROM events e JOIN owners o ON e.owner = o.id WHERE e.note < o.note AND e.kind < 50")
          .put(
              "join equal sizes",
              "SELECT count(*) FROM events a JOIN events b ON a.id = b.id WHERE a.kind <= b.kind")
          .put(
              "sort",
              "SELECT max(n) FROM (SELECT row_number() OVER (PARTITION BY kind ORDER BY id * 7919 % 1000003) AS n FROM owners) x")
          .put("try pairs", "SELECT count(*) FROM owners o JOIN kinds k ON o.kind + k.id < 60")
          .buildOrThrow();

  private static final int KINDS = 100;
  private static final int EVENTS_PER_OWNER = 4;
  private static final int DAYS = 2000;

  private MicroQueries() {}

  /** Writes the tables as Parquet files, and describes them. */
  static ArrayNode tables(long events, Path folder) throws SQLException {
    long owners = events / EVENTS_PER_OWNER;
    ArrayNode tables = Json.object().arrayNode();
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      for (Map.Entry<String, Long> table :
          ImmutableMap.of("events", events, "owners", owners, "kinds", (long) KINDS).entrySet()) {
        Path file = folder.resolve(table.getKey() + ".parquet");
        statement.execute(
            """
            COPY (SELECT i::BIGINT AS id, (hash(i, 'owner') %% %d)::INTEGER AS owner, (hash(i + 1) %% %d)::INTEGER AS kind,
              (hash(i + 2) %% 1000000 / 100)::DECIMAL(12, 2) AS amount, (hash(i + 3) %% 100 / 100)::DECIMAL(12, 2) AS rate,
              DATE '2000-01-01' + (hash(i + 4) %% %d)::INTEGER AS happened, md5(i::VARCHAR) AS note
            FROM range(%d) AS t (i)) TO '%s' (FORMAT parquet)"""
                .formatted(
                    owners, KINDS, DAYS, table.getValue(), file.toString().replace("'", "''")));
        tables.add(describe(table.getKey(), table.getValue(), owners, file));
      }
    }
    return tables;
  }

  private static ObjectNode describe(String name, long rows, long owners, Path file) {
    ObjectNode table = Json.object().put("name", name).put("rows", rows);
    ArrayNode columns = table.putArray("columns");
    column(columns, "id", "bigint", rows).put("min", 0).put("max", rows - 1);
    column(columns, "owner", "integer", Math.min(rows, owners))
        .put("min", 0)
        .put("max", owners - 1);
    column(columns, "kind", "integer", KINDS).put("min", 0).put("max", KINDS - 1);
    column(columns, "amount", "decimal(12,2)", Math.min(rows, 1_000_000));
    column(columns, "rate", "decimal(12,2)", 100);
    column(columns, "happened", "date", Math.min(rows, DAYS))
        .put("min", "2000-01-01")
        .put("max", LocalDate.of(2000, 1, 1).plusDays(DAYS - 1).toString());
    column(columns, "note", "varchar", rows).put("avgWidth", 32);
    table.putObject("source").put("type", "file").put("path", file.toString());
    return table;
  }

  @CanIgnoreReturnValue
  private static ObjectNode column(ArrayNode columns, String name, String type, long distinct) {
    return columns
        .addObject()
        .put("name", name)
        .put("type", type)
        .put("nullable", false)
        .put("distinct", distinct);
  }
}
