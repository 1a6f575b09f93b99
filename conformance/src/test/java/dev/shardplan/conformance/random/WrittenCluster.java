package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ForeignKey;
import dev.shardplan.cluster.TableColumn;
import java.util.ArrayList;
import java.util.List;

/** Draws a cluster whose shards may refuse a row, and tells its promises to the referee. */
final class WrittenCluster {
  private WrittenCluster() {}

  static Cluster draw(List<RandomTable> tables, String timeZone, Dice dice) {
    Cluster plain = RandomCluster.draw(tables, timeZone, dice);
    ObjectNode state = plain.toJson();
    for (JsonNode table : state.get("tables")) {
      if (dice.oneIn(8)) {
        ((ObjectNode) table).set("placement", listsWithoutDefault(plain.machines().size(), dice));
      }
    }
    return plain.withState(state);
  }

  /** The lists have every value that a table starts with, and not all that it may get. */
  private static ObjectNode listsWithoutDefault(int machines, Dice dice) {
    return Json.typed("list")
        .put("columns", dice.oneOf("k", "a"))
        .put("replicas", dice.between(1, machines))
        .set("values", Json.parse("[[-1, 3], [1, null], [0, 2, 4]]", InvalidInputException::new));
  }

  static boolean isReferenced(Cluster cluster, String table) {
    return cluster.tables().stream()
        .flatMap(child -> child.foreignKeys().stream())
        .anyMatch(key -> key.referencedTable().equals(table));
  }

  /** A deferrable key is checked when the statement ends, but no foreign key can refer to one. */
  static String constraints(Cluster cluster) {
    List<String> keys = new ArrayList<>();
    List<String> references = new ArrayList<>();
    for (ClusterTable table : cluster.tables()) {
      String alter = "ALTER TABLE " + table.name();
      for (TableColumn column : keepIf(table.columns(), column -> !column.nullable())) {
        keys.add(alter + " ALTER " + column.name() + " SET NOT NULL");
      }
      if (!table.primaryKey().isEmpty()) {
        keys.add(
            alter
                + " ADD PRIMARY KEY "
                + names(table, table.primaryKey())
                + (isReferenced(cluster, table.name()) ? "" : " DEFERRABLE"));
      }
      for (List<Integer> key : table.uniqueKeys()) {
        keys.add(alter + " ADD UNIQUE " + names(table, key) + " DEFERRABLE");
      }
      for (ForeignKey key : table.foreignKeys()) {
        references.add(
            alter
                + " ADD FOREIGN KEY "
                + names(table, key.columns())
                + " REFERENCES "
                + key.referencedTable());
      }
    }
    return concat(keys, references).stream().map(command -> command + ";\n").collect(joining());
  }

  private static String names(ClusterTable table, List<Integer> positions) {
    return positions.stream()
        .map(position -> table.columns().get(position).name())
        .collect(joining(", ", "(", ")"));
  }
}
