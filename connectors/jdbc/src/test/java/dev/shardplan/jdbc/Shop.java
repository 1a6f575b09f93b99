package dev.shardplan.jdbc;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.writer.Dialect;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;

/** Orders and their items in three shards, and a small table of statuses beside the first. */
final class Shop {
  enum Kind {
    POSTGRESQL,
    DUCKDB,
    FILES
  }

  private static final int SHARDS = 3;

  /** The first value of a row is its key. */
  private record Stored(String name, int shards, List<List<Object>> rows, String... columns) {}

  private final Kind kind;
  private final Path folder;
  private final List<Stored> tables;
  private final List<String> urls = new ArrayList<>();

  Shop(Kind kind, Path folder) throws SQLException {
    this.kind = kind;
    this.folder = folder;
    this.tables = draw(new Random(1));
    for (int shard = 0; shard < SHARDS; shard++) {
      String url =
          Servers.create(
              kind == Kind.POSTGRESQL ? Dialect.POSTGRESQL : Dialect.DUCKDB,
              folder,
              Names.of(kind) + shard);
      urls.add(url);
      List<String> statements = new ArrayList<>();
      if (kind == Kind.POSTGRESQL) {
        statements.add(
            "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
      }
      for (Stored table : tables) {
        statements.addAll(store(table, shard));
      }
      Servers.execute(url, statements.toArray(new String[0]));
    }
  }

  private static List<Stored> draw(Random random) {
    List<String> statuses = Arrays.asList("F", "f", "O", "ok", null);
    List<String> notes = Arrays.asList("apple", "Apple", "Zoo", "é", "b ", null);
    List<List<Object>> orders =
        LongStream.range(0, 120)
            .mapToObj(
                id ->
                    Arrays.<Object>asList(
                        id,
                        (long) random.nextInt(12),
                        statuses.get(random.nextInt(5)),
                        notes.get(random.nextInt(6)),
                        BigDecimal.valueOf(random.nextInt(10_000), 2),
                        LocalDate.of(2020, 1, 1).plusDays(random.nextInt(1200))))
            .toList();
    List<List<Object>> items =
        LongStream.range(0, 600)
            .mapToObj(
                i ->
                    Arrays.<Object>asList(
                        5L + random.nextInt(125), i % 9 == 0 ? null : (long) random.nextInt(9)))
            .toList();
    return List.of(
        new Stored(
            "orders",
            SHARDS,
            orders,
            "id bigint",
            "customer integer",
            "status char(3)",
            "note varchar",
            "total decimal(8,2)",
            "placed date"),
        new Stored("items", SHARDS, items, "order_id integer", "quantity integer"),
        new Stored(
            "statuses",
            1,
            List.of(List.of("F", "done"), List.of("ok", "fine"), List.of("X", "unused")),
            "code varchar",
            "label varchar"));
  }

  /** Notes are stored under a collation that ignores case, which must not show in any answer. */
  private List<String> store(Stored table, int shard) {
    String values =
        table.rows.stream()
            .filter(row -> RowHash.bucket(row.subList(0, 1), table.shards) == shard % table.shards)
            .map(
                row ->
                    row.stream()
                        .map(value -> value == null ? "NULL" : "'" + value + "'")
                        .collect(joining(", ", "(", ")")))
            .collect(joining(", "));
    List<String> statements =
        new ArrayList<>(
            List.of(
                "CREATE TABLE "
                    + table.name
                    + " ("
                    + String.join(", ", table.columns)
                        .replace("note varchar", "note varchar COLLATE nocase")
                    + ")",
                "INSERT INTO " + table.name + " VALUES " + values));
    if (kind == Kind.FILES) {
      statements.add("COPY " + table.name + " TO '" + folder.resolve(fileOf(table, shard)) + "'");
    }
    return statements;
  }

  private static String fileOf(Stored table, int shard) {
    return table.name + shard + (table.name.equals("items") ? ".parquet" : ".csv");
  }

  /** The same rows on one machine, where nothing can be pushed down. */
  Cluster inline() {
    return Sources.cluster(
        folder,
        1,
        tables.stream()
            .map(
                table ->
                    Sources.table(table.name, table.columns)
                        .<ObjectNode>set("source", Sources.inline(table.rows)))
            .toArray(ObjectNode[]::new));
  }

  Cluster cluster(int machines, String level) {
    return Sources.cluster(
        folder,
        machines,
        tables.stream().map(table -> describe(table, machines, level)).toArray(ObjectNode[]::new));
  }

  private ObjectNode describe(Stored table, int machines, String level) {
    ObjectNode json = Sources.table(table.name, table.columns).put("rows", table.rows.size());
    for (int i = 0; i < table.columns.length; i++) {
      int position = i;
      ((ObjectNode) json.get("columns").get(i))
          .put("distinct", table.rows.stream().map(row -> row.get(position)).distinct().count());
    }
    ObjectNode placement =
        json.putObject("placement").put("type", table.shards == 1 ? "random" : "hash");
    if (table.shards > 1) {
      placement.withArray("columns").add(json.at("/columns/0/name"));
    }
    for (int shard = 0; shard < table.shards; shard++) {
      ObjectNode source =
          kind == Kind.FILES
              ? Sources.source("file").put("path", fileOf(table, shard))
              : Servers.source(urls.get(shard));
      placement
          .withArray("shards")
          .addObject()
          .<ObjectNode>set("source", source.put("level", level))
          .withArray("on")
          .add("worker-" + (1 + shard % machines));
    }
    return json;
  }
}
