package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cost.CostModel;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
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
          "{'type': 'range', 'columns': ['k'], 'bounds': [2, 4]}",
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
  private final Map<String, List<List<Object>>> rows =
      Maps.toMap(
          NAMES,
          name ->
              Stream.generate(() -> Arrays.<Object>asList(value(), value())).limit(12).toList());

  @TempDir Path folder;

  @Test
  void noPushedSubplanChangesAnAnswer() throws IOException, SQLException {
    Cluster inline =
        Sources.cluster(
            folder,
            1,
            NAMES.stream()
                .map(name -> table(name).<ObjectNode>set("source", Sources.inline(rows.get(name))))
                .toArray(ObjectNode[]::new));
    store();
    int pushed = 0;
    // An open connection keeps the database loaded between queries.
    try (Connection open = new DuckDb(folder.resolve("shards.db")).connect()) {
      for (int i = 0; i < QUERIES; i++) {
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
        assertThat(EmbeddedExecutor.forCluster(cluster).run(plan).rows())
            .as("%s on %s", query, cluster.toJson())
            .containsExactlyInAnyOrderElementsOf(
                EmbeddedExecutor.forCluster(inline)
                    .run(Optimizer.forCluster(inline).optimize(Sql.parse(query, inline)))
                    .rows());
      }
      assertThat(open.isReadOnly()).isTrue();
    }
    assertThat(pushed).isGreaterThan(QUERIES / 6);
  }

  private Long value() {
    return random.nextInt(7) == 0 ? null : (Long) (long) random.nextInt(6);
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
        + pick("", "", " AND a.v = " + other + ".v", " AND " + other + ".v > 1");
  }

  private String query() {
    List<String> tables = NAMES.subList(0, 1 + random.nextInt(3));
    StringBuilder from =
        new StringBuilder(pick("a", "a", "a", "(SELECT k, count(v) AS v FROM a GROUP BY k) a"));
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
            " WHERE " + column(tables) + pick(" = 3", " < 4", " IN (1, 5)", " IS NULL"),
            " WHERE "
                + pick("", "NOT ")
                + "EXISTS (SELECT 1 FROM b AS s WHERE "
                + match(tables, "s")
                + ")"));
    String key = column(tables);
    String call = pick("sum(", "avg(", "min(", "count(DISTINCT ") + column(tables) + ")";
    return pick(
        "SELECT " + key + ", " + column(tables) + " FROM " + from,
        "SELECT count(*), " + call + " FROM " + from,
        "SELECT " + key + ", " + call + " FROM " + from + " GROUP BY " + key);
  }

  private static ObjectNode table(String name) {
    return Sources.table(name, "k integer", "v bigint").put("rows", 12);
  }

  private static ObjectNode placed(String name, int placement) throws IOException {
    return table(name)
        .set("placement", JSON.readTree(PLACEMENTS.get(placement).replace('\'', '"')));
  }

  private Placement placement(int index) throws IOException {
    return Sources.cluster(folder, 1, placed("t", index)).tables().get(0).placement();
  }

  /** Stores each table once for each placement. */
  private void store() throws IOException, SQLException {
    List<String> statements = new ArrayList<>(List.of("BEGIN"));
    for (int index = 0; index < PLACEMENTS.size(); index++) {
      Placement placement = placement(index);
      for (String name : NAMES) {
        for (int shard = 0; shard < placement.shards().size(); shard++) {
          statements.add("CREATE TABLE " + name + index + shard + " (k integer, v bigint)");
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
                  + row.get(0)
                  + ", "
                  + row.get(1)
                  + ")");
        }
      }
    }
    statements.add("COMMIT");
    Servers.execute(DuckDb.SCHEME + folder.resolve("shards.db"), statements.toArray(new String[0]));
  }

  private Cluster cluster() throws IOException {
    int machines = 1 + random.nextInt(3);
    int usual = random.nextInt(PLACEMENTS.size());
    List<ObjectNode> tables = new ArrayList<>();
    for (String name : NAMES) {
      int index = random.nextBoolean() ? usual : random.nextInt(PLACEMENTS.size());
      IntFunction<ObjectNode> source =
          shard -> Servers.source(DuckDb.SCHEME + "shards.db").put("table", name + index + shard);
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
