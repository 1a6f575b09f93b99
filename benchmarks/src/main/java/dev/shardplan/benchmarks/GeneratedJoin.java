package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A join of generated tables in one of the usual shapes. Sizes, filters and the random tree are
 * drawn from the seed. The conditions of a spanning tree are foreign keys; each other has columns
 * of its own, so that no condition follows from the others.
 */
final class GeneratedJoin {
  enum Kind {
    CHAIN,
    CYCLE,
    STAR,
    TREE,
    CLIQUE
  }

  private record Equality(int table, String column, int otherTable, String otherColumn) {}

  private final int size;
  private final List<Equality> equalities = new ArrayList<>();

  /** For each filtered table, the bound on a column whose values lie between 0 and 999. */
  private final Map<Integer, Integer> filters = new TreeMap<>();

  private final Cluster cluster;

  GeneratedJoin(Kind kind, int size, long seed) {
    this.size = size;
    Random random = new Random(seed);
    long[] rows =
        random.doubles(size).mapToLong(draw -> (long) Math.pow(10, 3 + 5 * draw)).toArray();
    List<ArrayNode> columns = new ArrayList<>();
    ObjectNode state = Json.object();
    state
        .putArray("machines")
        .addObject()
        .put("name", "worker")
        .put("count", 8)
        .put("cores", 16)
        .put("ram", "128 GiB")
        .put("network", "10 Gbit/s");
    ArrayNode tables = state.putArray("tables");
    for (int i = 0; i < size; i++) {
      ObjectNode table = tables.addObject().put("name", "t" + i).put("rows", rows[i]);
      table.putArray("primaryKey").add("id");
      table.putObject("placement").put("type", "hash").putArray("columns").add("id");
      columns.add(table.putArray("columns"));
      addColumn(columns.get(i), "id", rows[i], rows[i]);
      addColumn(columns.get(i), "v", 1000, 1000);
      if (random.nextInt(3) == 0) {
        filters.put(i, 1 + random.nextInt(999));
      }
    }
    for (int child = 1; child < size; child++) {
      int parent = kind == Kind.STAR ? 0 : kind == Kind.TREE ? random.nextInt(child) : child - 1;
      addColumn(columns.get(parent), "r" + child, Math.min(rows[parent], rows[child]), rows[child]);
      equalities.add(new Equality(parent, "r" + child, child, "id"));
      int others = kind == Kind.CLIQUE ? parent : kind == Kind.CYCLE && child == size - 1 ? 1 : 0;
      for (int other = 0; other < others; other++) {
        int values = 2 + random.nextInt(99);
        addColumn(columns.get(other), "r" + child, values, values);
        addColumn(columns.get(child), "r" + other, values, values);
        equalities.add(new Equality(other, "r" + child, child, "r" + other));
      }
    }
    cluster = Cluster.parse(Json.print(state));
  }

  private static void addColumn(ArrayNode columns, String name, long distinct, long range) {
    columns
        .addObject()
        .put("name", name)
        .put("type", "integer")
        .put("nullable", false)
        .put("distinct", distinct)
        .put("min", 0)
        .put("max", range - 1);
  }

  Cluster cluster() {
    return cluster;
  }

  String sql() {
    List<String> conjuncts =
        new ArrayList<>(
            mapAll(
                equalities,
                on ->
                    "t"
                        + on.table
                        + "."
                        + on.column
                        + " = t"
                        + on.otherTable
                        + "."
                        + on.otherColumn));
    filters.forEach((table, bound) -> conjuncts.add("t" + table + ".v < " + bound));
    return "SELECT sum(t0.v) FROM "
        + IntStream.range(0, size).mapToObj(table -> "t" + table).collect(joining(", "))
        + " WHERE "
        + String.join(" AND ", conjuncts);
  }

  /** The same query from the plan builder. */
  LogicalPlan built() {
    PlanBuilder builder = PlanBuilder.over(cluster);
    Relation joined = builder.scan("t0");
    ImmutableListMultimap<Integer, Equality> byLaterTable =
        Multimaps.index(equalities, Equality::otherTable);
    for (int table = 1; table < size; table++) {
      joined =
          joined.join(
              builder.scan("t" + table),
              Terms.and(
                  mapAll(
                      byLaterTable.get(table),
                      on ->
                          Terms.column("t" + on.table, on.column)
                              .eq(Terms.column("t" + on.otherTable, on.otherColumn)))));
    }
    return joined
        .where(
            Terms.and(
                mapAll(
                    filters.entrySet(),
                    filter -> Terms.column("t" + filter.getKey(), "v").lt(filter.getValue()))))
        .aggregate(Terms.sum(Terms.column("t0", "v")))
        .build();
  }
}
