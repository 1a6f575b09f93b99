package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table's {@code partitions}. */
final class PartitionReader {
  private final List<TableColumn> columns;
  private final Map<Integer, List<Extent>> extents = new LinkedHashMap<>();
  private final Map<Integer, Set<Object>> borders = new HashMap<>();

  private PartitionReader(List<TableColumn> columns) {
    this.columns = columns;
  }

  static Partitions read(JsonInput json, List<TableColumn> columns) {
    PartitionReader reader = new PartitionReader(columns);
    List<JsonInput> partitions = json.items();
    for (int i = 0; i < partitions.size(); i++) {
      reader.add(partitions.get(i).allowing("where", "rows"), i, partitions.size());
    }
    List<OptionalDouble> rows =
        mapAll(partitions, partition -> ColumnReader.amount(partition, "rows"));
    boolean allStated = Iterables.all(rows, OptionalDouble::isPresent);
    return new Partitions(
        mapAll(columns, TableColumn::type),
        reader.extents,
        Maps.transformValues(reader.borders, List::copyOf),
        rows.stream().mapToDouble(own -> allStated ? Math.max(1, own.orElseThrow()) : 1).toArray());
  }

  private void add(JsonInput partition, int index, int count) {
    List<String> names = mapAll(columns, TableColumn::name);
    partition
        .optional("where")
        .map(JsonInput::fields)
        .orElse(ImmutableMap.of())
        .forEach(
            (name, json) -> {
              int position = Iterables.indexOf(names, other -> Names.same(other, name));
              if (position < 0) {
                throw json.error(Names.unknown("column", name, names));
              }
              Type type = columns.get(position).type();
              if (!type.isOrdered() || type.isNested()) {
                throw json.error("values of type " + type + " cannot make partitions");
              }
              Set<Object> seen =
                  borders.computeIfAbsent(position, unused -> new TreeSet<>(Values.ORDER));
              extents
                  .computeIfAbsent(
                      position, unused -> new ArrayList<>(Collections.nCopies(count, Extent.ALL)))
                  .set(
                      index,
                      json.node().isObject() ? range(json, type, seen) : listed(json, type, seen));
            });
  }

  private static Extent listed(JsonInput json, Type type, Set<Object> borders) {
    List<@Nullable Object> values = new ArrayList<>();
    json.items().forEach(item -> values.add(item.value(type)));
    if (values.isEmpty()) {
      throw json.error("expected one or more values");
    }
    values.stream().filter(Objects::nonNull).forEach(borders::add);
    return new Extent.Listed(values);
  }

  private static Extent range(JsonInput json, Type type, Set<Object> borders) {
    json.allowing("from", "to", "through");
    if (json.has("to") && json.has("through")) {
      throw json.error("give \"to\" or \"through\", not both");
    }
    Function<String, @Nullable Object> end =
        field -> json.optional(field).map(value -> ColumnReader.value(value, type)).orElse(null);
    Object low = end.apply("from");
    Object high = end.apply(json.has("to") ? "to" : "through");
    if (low != null && high != null && Values.compare(low, high) >= (json.has("to") ? 0 : 1)) {
      throw json.error("the range holds no value");
    }
    Stream.of(low, high).filter(Objects::nonNull).forEach(borders::add);
    return json.has("to")
        ? Extent.Range.below(low, high, type, false)
        : new Extent.Range(low, high, false, false);
  }
}
