package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ForeignKey;
import dev.shardplan.cluster.TableColumn;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a write keeps the keys and foreign keys on which plans rest. They must hold when it
 * ends, and not after each row. Another table is read only if the write may have broken its key.
 */
record KeyPromises(
    Cluster cluster,
    ClusterTable table,
    Iterable<List<@Nullable Object>> before,
    Iterable<List<@Nullable Object>> after) {
  void check() {
    if (!table.primaryKey().isEmpty()) {
      checkUnique(table.primaryKey());
    }
    table.uniqueKeys().forEach(this::checkUnique);
    table.foreignKeys().forEach(this::checkNewReferences);
    for (ClusterTable child : cluster.tables()) {
      for (ForeignKey key : child.foreignKeys()) {
        if (Names.same(key.referencedTable(), table.name())) {
          checkLostPartners(child, key);
        }
      }
    }
  }

  private void checkUnique(List<Integer> positions) {
    Set<Object> seen = new HashSet<>();
    for (List<@Nullable Object> row : after) {
      List<@Nullable Object> key = StoredRows.at(row, positions);
      if (!key.contains(null) && !seen.add(HashKey.of(key.toArray()))) {
        throw new InvalidDataException(
                "two rows would have the key " + StoredRows.describe(table, positions, key))
            .at("table " + table.name());
      }
    }
  }

  private void checkNewReferences(ForeignKey key) {
    ClusterTable parent = cluster.table(key.referencedTable()).orElseThrow();
    Side own = new Side(table, key.columns(), parent, key.referencedColumns());
    Map<Object, List<@Nullable Object>> added =
        Maps.difference(own.keysIn(after), own.keysIn(before)).entriesOnlyOnLeft();
    if (!added.isEmpty()) {
      Set<Object> partners = keysNow(own.opposite()).keySet();
      added.forEach(
          (wanted, values) -> {
            if (!partners.contains(wanted)) {
              throw withoutPartner(own, values);
            }
          });
    }
  }

  private void checkLostPartners(ClusterTable child, ForeignKey key) {
    Side own = new Side(table, key.referencedColumns(), child, key.columns());
    Set<Object> lost = Sets.difference(own.keysIn(before).keySet(), own.keysIn(after).keySet());
    if (!lost.isEmpty()) {
      keysNow(own.opposite())
          .forEach(
              (wanted, values) -> {
                if (lost.contains(wanted)) {
                  throw withoutPartner(own.opposite(), values);
                }
              });
    }
  }

  private Map<Object, List<@Nullable Object>> keysNow(Side side) {
    if (Names.same(side.table.name(), table.name())) {
      return side.keysIn(after);
    }
    return side.indexed(
        IntStream.range(0, side.table.shardCount())
            .boxed()
            .flatMap(shard -> StoredRows.ofShard(cluster, side.table, shard, side.key).stream())
            .toList());
  }

  private static InvalidInputException withoutPartner(Side child, List<@Nullable Object> values) {
    return new InvalidDataException(
            "the foreign key %s would have no row in %s"
                .formatted(StoredRows.describe(child.table, child.key, values), child.other.name()))
        .at("table " + child.table.name());
  }

  /** One end of a foreign key. */
  private record Side(
      ClusterTable table, List<Integer> key, ClusterTable other, List<Integer> otherKey) {
    Side opposite() {
      return new Side(other, otherKey, table, key);
    }

    Map<Object, List<@Nullable Object>> keysIn(Iterable<List<@Nullable Object>> rows) {
      return indexed(Iterables.transform(rows, row -> StoredRows.at(row, key)));
    }

    /** The keys that have no NULL, by what they share with equal ones of the other end. */
    Map<Object, List<@Nullable Object>> indexed(Iterable<List<@Nullable Object>> keys) {
      List<Column> own = mapAll(key, position -> columnOf(table, position));
      UnaryOperator<@Nullable Object[]> comparable =
          new Layout(own)
              .computing(
                  IntStream.range(0, key.size())
                      .mapToObj(
                          i ->
                              Typing.compare(
                                      Comparison.Comparator.EQ,
                                      own.get(i),
                                      columnOf(other, otherKey.get(i)))
                                  .left())
                      .toList());
      Map<Object, List<@Nullable Object>> found = new LinkedHashMap<>();
      for (List<@Nullable Object> values : keys) {
        if (!values.contains(null)) {
          found.put(HashKey.of(comparable.apply(values.toArray())), values);
        }
      }
      return found;
    }

    private static Column columnOf(ClusterTable table, int position) {
      TableColumn column = table.columns().get(position);
      return new Column(table.name(), column.name(), column.type());
    }
  }
}
