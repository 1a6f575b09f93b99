package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Tables of one source, read without a plan. */
final class Sources {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Sources() {}

  /** Columns are written as {@code name type}, with {@code !} after a type that takes no NULL. */
  static ObjectNode table(String name, String... columns) {
    ObjectNode table = JSON.createObjectNode().put("name", name);
    for (String column : columns) {
      int gap = column.indexOf(' ');
      table
          .withArray("columns")
          .addObject()
          .put("name", column.substring(0, gap))
          .put("type", column.substring(gap + 1).replace("!", ""))
          .put("nullable", !column.endsWith("!"));
    }
    return table;
  }

  static ObjectNode source(String type) {
    return JSON.createObjectNode().put("type", type);
  }

  static ObjectNode inline(List<List<Object>> rows) {
    ObjectNode source = source("inline");
    for (List<Object> row : rows) {
      ArrayNode values = source.withArray("rows").addArray();
      row.forEach(value -> values.add(value == null ? null : Values.toText(value)));
    }
    return source;
  }

  static Cluster cluster(Path directory, int machines, ObjectNode... tables) {
    ObjectNode state = JSON.createObjectNode();
    state.withArray("machines").addObject().put("name", "worker").put("count", machines);
    state.withArray("tables").addAll(List.of(tables));
    return Cluster.of(state, directory);
  }

  static ScannableTable open(Path directory, ObjectNode source, String... columns) {
    return cluster(directory, 1, table("t", columns).set("source", source))
        .tables()
        .get(0)
        .source()
        .orElseThrow()
        .table();
  }

  static List<String> rows(ScannableTable table) {
    try (Stream<Object[]> rows = table.scan()) {
      return rows.map(row -> text(Arrays.asList(row))).toList();
    }
  }

  static String text(List<Object> row) {
    return row.stream()
        .map(value -> value == null ? "NULL" : Values.toText(value))
        .collect(joining("|"));
  }

  static Plan plan(Cluster cluster, String query) {
    Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(query, cluster));
    PlanChecker.check(plan, cluster);
    return plan;
  }

  static List<String> run(Cluster cluster, String query) {
    return mapAll(
        EmbeddedExecutor.forCluster(cluster).run(plan(cluster, query)).rows(), Sources::text);
  }
}
