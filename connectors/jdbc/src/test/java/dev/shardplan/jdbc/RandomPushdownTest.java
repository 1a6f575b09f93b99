package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.cost.CostModel;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Random joins and groupings of randomly placed tables, priced so that all that may be pushed down
 * is. Every shard is a table of one database, so only the placements stand in the way.
 */
class RandomPushdownTest {
  private static final int QUERIES = Integer.getInteger("shardplan.queries", 120);
  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final List<String> PLACEMENTS =
      List.of(
          "{'type': 'hash', 'columns': ['k'], 'shards': 3}",
          "{'type': 'hash', 'columns': ['k'], 'shards': 2}",
          "{'type': 'hash', 'columns': ['v'], 'shards': 3}",
          "{'type': 'hash', 'columns': ['k', 'v'], 'shards': 3}",
          "{'type': 'range', 'columns': ['k'], 'bounds': []}",
          "{'type': 'random', 'shards': 3}",
          "{'type': 'replicated'}");
  private static final ObjectMapper JSON = new ObjectMapper();

  private static final CostModel DEAR_FETCHES =
      (CostModel)
          Proxy.newProxyInstance(
              CostModel.class.getClassLoader(),
              new Class<?>[] {CostModel.class},
              (self, method, arguments) ->
                  method.getName().equals("fetch")
                      ? (Object) (1e6 + (double) arguments[1])
                      : method.invoke(CostModel.standard(), arguments));

  private final Random random = new Random(1);
  private DrawnType drawn;
  private Dialect dialect;
  private String url;
  private Map<String, List<List<Object>>> rows;

  @TempDir Path folder;

  @Test
  void noPushedSubplanChangesAnAnswer() throws IOException, SQLException {
    assertThat(compare(DrawnType.INTEGER, Dialect.DUCKDB, QUERIES)).isGreaterThan(QUERIES / 6);
  }

  @ParameterizedTest
  @EnumSource
  void norDoesOneOnOtherTypes(Dialect database) throws IOException, SQLException {
    int pushed = 0;
    for (DrawnType type : DrawnType.OTHERS) {
      pushed += compare(type, database, QUERIES / 12);
    }
    assertThat(pushed).isGreaterThan(QUERIES / 12);
  }

  /** Runs so many queries, and tells how many had a pushed subplan. */
  private int compare(DrawnType type, Dialect database, int queries)
      throws IOException, SQLException {
    drawn = type;
    dialect = database;
    url = Servers.create(dialect, Files.createTempDirectory(folder, "type"), "shards");
    rows =
        Maps.toMap(
            NAMES,
            name -> Stream.generate(() -> Arrays.asList(value(), value())).limit(12).toList());
    Cluster inline =
        Sources.cluster(
            folder,
            1,
            NAMES.stream()
                .map(name -> table(name).<ObjectNode>set("source", Sources.inline(rows.get(name))))
                .toArray(ObjectNode[]::new));
    store();
    int pushed = 0;
    // One snapshot keeps the database open between queries.
    try (Snapshots snapshots = new Snapshots()) {
      for (int i = 0; i < queries; i++) {
        Cluster cluster = cluster();
        String query = query();
        Plan plan =
            Optimizer.forCluster(cluster)
                .withCostModel(DEAR_FETCHES)
                .optimize(Sql.parse(query, cluster));
        pushed +=
            plan.fragments().stream()
                    .flatMap(fragment -> fragment.nodes().stream())
                    .anyMatch(node -> node.operator() instanceof Operator.Pushed)
                ? 1
                : 0;
        assertThat(
                Optimizer.forCluster(cluster)
                    .withCostModel(DEAR_FETCHES)
                    .price(plan)
                    .estimate()
                    .seconds())
            .as(query)
            .isCloseTo(plan.estimate().seconds(), withinPercentage(1e-9));
        assertThat(keysOf(EmbeddedExecutor.forCluster(cluster).run(plan, snapshots)))
            .as("%s on %s", query, cluster.toJson())
            .containsExactlyInAnyOrderElementsOf(
                keysOf(EmbeddedExecutor.forCluster(inline).run(Sources.plan(inline, query))));
      }
    }
    return pushed;
  }

  /** Any of a group's equal values may stand for it. */
  private static List<List<Object>> keysOf(QueryResult result) {
    return mapAll(
        result.rows(),
        row -> row.stream().map(value -> value == null ? null : Values.key(value)).toList());
  }

  private Object value() {
    return random.nextInt(7) == 0 ? null : drawn.values().get(random.nextInt(6));
  }

  private String constant() {
    return drawn.constant(drawn.values().get(random.nextInt(6)));
  }

  private String condition(String column) {
    if (drawn.type().kind() == Type.Kind.TIMESTAMPTZ && random.nextBoolean()) {
      return pick(
          column + "::date = '2024-11-03'",
          "extract(hour FROM " + column + ") IN (1, 8)",
          "date_trunc('day', " + column + ") < '2024-11-03 01:00Z'",
          column + " + interval '1 day' < '2024-11-04 07:30Z'");
    }
    return column
        + pick(
            pick(" = ", " <> ", " < ", " >= ", " IS DISTINCT FROM ") + constant(),
            pick(" IN (", " NOT IN (") + constant() + ", " + constant() + ")",
            pick(" IS NULL", " <= a.v"));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String column(List<String> tables) {
    return tables.get(random.nextInt(tables.size())) + pick(".k", ".k", ".k", ".v");
  }

  private String match(List<String> tables, String other) {
    return column(tables)
        + " = "
        + column(List.of(other))
        + pick("", "", " AND a.v = " + other + ".v", " AND " + condition(other + ".v"));
  }

  private String query() {
    boolean isInteger = drawn.type().isInteger();
    List<String> tables = NAMES.subList(0, 1 + random.nextInt(3));
    StringBuilder from =
        new StringBuilder(
            pick(
                "a",
                "a",
                "a",
                "(SELECT k, " + (isInteger ? "count" : "max") + "(v) AS v FROM a GROUP BY k) a"));
    for (int i = 1; i < tables.size(); i++) {
      from.append(pick(" JOIN ", " JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN "))
          .append(tables.get(i))
          .append(" ON ")
          .append(match(tables.subList(0, i), tables.get(i)));
    }
    from.append(
        pick(
            "",
            "",
            " WHERE " + condition(column(tables)),
            " WHERE "
                + pick("", "NOT ")
                + "EXISTS (SELECT 1 FROM b AS s WHERE "
                + match(tables, "s")
                + ")"));
    String key = column(tables);
    String call =
        pick(isInteger ? "sum(" : "max(", isInteger ? "avg(" : "count(", "min(", "count(DISTINCT ")
            + column(tables)
            + ")";
    return pick(
        "SELECT " + key + ", " + column(tables) + " FROM " + from,
        "SELECT count(*), " + call + " FROM " + from,
        "SELECT "
            + key
            + " FROM "
            + from
            + " ORDER BY 1"
            + pick("", " DESC", " NULLS FIRST", " DESC NULLS LAST")
            + " LIMIT 3"
            + pick("", " OFFSET 2"),
        "SELECT " + key + ", " + call + " FROM " + from + " GROUP BY " + key);
  }

  private ObjectNode table(String name) {
    return Sources.table(name, "k " + drawn, "v " + (drawn.type().isInteger() ? "bigint" : drawn))
        .put("rows", 12);
  }

  private ObjectNode placed(String name, int index) throws IOException {
    ObjectNode placement = (ObjectNode) JSON.readTree(PLACEMENTS.get(index).replace('\'', '"'));
    if (placement.has("bounds")) {
      placement.withArray("bounds").add(drawn.texts().get(2)).add(drawn.texts().get(4));
    }
    return table(name).set("placement", placement);
  }

  private Placement placement(int index) throws IOException {
    return Sources.cluster(folder, 1, placed("t", index)).tables().get(0).placement();
  }

  /** Stores each table once for each placement. */
  private void store() throws IOException, SQLException {
    String stored = drawn.stored(dialect);
    List<String> statements = new ArrayList<>(List.of("BEGIN", DrawnType.prelude(dialect)));
    for (int index = 0; index < PLACEMENTS.size(); index++) {
      Placement placement = placement(index);
      for (String name : NAMES) {
        for (int shard = 0; shard < placement.shards().size(); shard++) {
          statements.add(
              "CREATE TABLE "
                  + name
                  + index
                  + shard
                  + " (k "
                  + stored
                  + ", v "
                  + (drawn.type().isInteger() ? "bigint" : stored)
                  + ")");
        }
        for (List<Object> row : rows.get(name)) {
          int shard =
              placement.locatesRows()
                  ? placement.shardOf(Lists.transform(placement.columns(), row::get))
                  : random.nextInt(placement.shards().size());
          statements.add(
              "INSERT INTO "
                  + name
                  + index
                  + shard
                  + " VALUES ("
                  + drawn.constant(row.get(0), dialect)
                  + ", "
                  + drawn.constant(row.get(1), dialect)
                  + ")");
        }
      }
    }
    statements.add("COMMIT");
    Servers.execute(url, String.join(";", statements));
  }

  private Cluster cluster() throws IOException {
    int machines = 1 + random.nextInt(3);
    int usual = random.nextInt(PLACEMENTS.size());
    List<ObjectNode> tables = new ArrayList<>();
    for (String name : NAMES) {
      int index = random.nextBoolean() ? usual : random.nextInt(PLACEMENTS.size());
      IntFunction<ObjectNode> source =
          shard -> Servers.source(url).put("table", name + index + shard);
      ObjectNode table = placed(name, index);
      int count = placement(index).shards().size();
      if (count == 1) {
        table.set("source", source.apply(0));
      } else {
        ArrayNode shards = table.withObject("placement").putArray("shards");
        for (int shard = 0; shard < count; shard++) {
          shards
              .addObject()
              .<ObjectNode>set("source", source.apply(shard))
              .withArray("on")
              .add("worker-" + (1 + shard % machines));
        }
      }
      tables.add(table);
    }
    return Sources.cluster(folder, machines, tables.toArray(new ObjectNode[0]));
  }
}
