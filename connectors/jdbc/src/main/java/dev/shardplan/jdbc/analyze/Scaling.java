package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Projects statistics to a larger data set. Keys, the columns that refer to them and other nearly
 * unique columns gain values, and integers among them a longer range. All others keep their values.
 *
 * @param fixed the tables that do not grow, such as a calendar
 */
record Scaling(double factor, ImmutableSet<String> fixed) {
  static final double LARGEST = 1e9;

  /**
   * A column with more values than this share of its rows is taken to gain values with the rows.
   */
  private static final double GROWING = 0.1;

  private static final double FEWEST_GROWING = 100;

  void check(Cluster cluster) {
    for (String name : fixed) {
      if (cluster.table(name).isEmpty()) {
        throw new InvalidInputException(Names.unknown("table", name, cluster.names()));
      }
    }
  }

  private double of(ClusterTable table) {
    return of(table.name());
  }

  double of(String table) {
    return fixed.stream().anyMatch(table::equalsIgnoreCase) ? 1 : factor;
  }

  void apply(List<TableProfile> tables, JoinColumns joins, StateDraft draft) {
    for (TableProfile table : factor == 1 ? List.<TableProfile>of() : tables) {
      ObjectNode json = draft.table(table.table().name());
      double growth = of(table.table());
      Stream.concat(Stream.of(json), json.path("placement").path("shards").valueStream())
          .filter(owner -> owner == json || table.table().source().isEmpty())
          .forEach(
              owner ->
                  ((ObjectNode) owner)
                      .put("rows", Math.round(owner.get("rows").asDouble() * growth)));
      for (ColumnProfile column : table.columns()) {
        if (column.present > 0 && gain(column, joins) > 1) {
          grow(column, joins, json);
        }
      }
      List<JoinColumns.Match> matches = joins.of(table);
      for (JsonNode row : json.path("sample").path("rows")) {
        multiply(row, 0, growth);
        for (int i = 0; i < matches.size(); i++) {
          multiply(
              row,
              row.size() - matches.size() + i,
              of(matches.get(i).other().copy.table) / gain(matches.get(i).other(), joins));
        }
      }
    }
  }

  private static void multiply(JsonNode row, int index, double by) {
    ((ArrayNode) row).set(index, ColumnProfile.rounded(row.get(index).asDouble() * by));
  }

  /** How many times more values a column will have. */
  private double gain(ColumnProfile column, JoinColumns joins) {
    ColumnProfile key = joins.keyOf(column);
    boolean grows = key.isKey() || (key.distinct > Math.max(FEWEST_GROWING, GROWING * key.present));
    return grows
            && !List.of(Type.Kind.DATE, Type.Kind.ENUM, Type.Kind.BOOLEAN)
                .contains(key.type().kind())
        ? Math.min(of(key.copy.table), of(column.copy.table))
        : 1;
  }

  private void grow(ColumnProfile column, JoinColumns joins, ObjectNode table) {
    double gain = gain(column, joins);
    ObjectNode json = (ObjectNode) table.get("columns").get(column.position);
    json.put("distinct", Math.round(column.distinct * gain));
    // Each value becomes as many as the gain, which share its rows.
    json.path("mostCommon")
        .forEach(
            common ->
                ((ObjectNode) common)
                    .set(
                        "fraction",
                        ColumnProfile.rounded(common.get("fraction").asDouble() / gain)));
    int inSample =
        Iterables.indexOf(
            table.path("sample").path("columns"), name -> name.asText().equals(column.name()));
    if (column.min == null || !(joins.keyOf(column).min instanceof Long first)) {
      return;
    }
    UnaryOperator<JsonNode> stretch =
        value ->
            value.isNull()
                ? value
                : Json.value(Math.round(first + (value.asDouble() - first) * gain));
    json.set("min", stretch.apply(json.get("min")));
    json.put(
        "max",
        LongMath.saturatedAdd(stretch.apply(json.get("max")).asLong(), Math.round(gain) - 1));
    json.path("mostCommon")
        .forEach(common -> ((ObjectNode) common).set("value", stretch.apply(common.get("value"))));
    if (json.get("histogram") instanceof ArrayNode bounds) {
      for (int i = 0; i < bounds.size(); i++) {
        bounds.set(i, i == bounds.size() - 1 ? json.get("max") : stretch.apply(bounds.get(i)));
      }
    }
    for (JsonNode row : inSample < 0 ? List.<JsonNode>of() : table.get("sample").get("rows")) {
      ((ArrayNode) row).set(1 + inSample, stretch.apply(row.get(1 + inSample)));
    }
  }
}
