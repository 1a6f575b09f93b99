package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.cluster.files.FileListing;
import dev.shardplan.cluster.files.FileSource;
import dev.shardplan.sql.writer.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Writes a table's {@code partitions}: those that its database declares, or its folders. */
final class FoundPartitions {
  /** Each scan of the table is held against each of them while planning. */
  private static final int MOST = 10_000;

  private FoundPartitions() {}

  /** Each with its rows. Where there are too many, the inner levels of folders are left out. */
  static List<ObjectNode> ofFolders(TableParts parts) {
    List<Integer> columns = new ArrayList<>(folderColumns(parts));
    for (; !columns.isEmpty(); columns.remove(columns.size() - 1)) {
      Map<List<String>, Long> rows = count(parts, columns);
      if (rows.size() <= MOST) {
        return mapAll(
            rows.entrySet(),
            folder -> {
              ObjectNode partition = Json.object();
              ObjectNode where = partition.putObject("where");
              for (int i = 0; i < columns.size(); i++) {
                where
                    .putArray(parts.table.columns().get(columns.get(i)).name())
                    .add(folder.getKey().get(i));
              }
              return partition.put("rows", folder.getValue());
            });
      }
    }
    return List.of();
  }

  /** The columns that the folders of all files give, outermost first. */
  private static List<Integer> folderColumns(TableParts parts) {
    List<FileListing> listings =
        mapAll(
            parts.sources,
            source -> FileSource.of(source.json(), parts.scratch.directory()).list());
    List<TableColumn> columns = parts.table.columns();
    return listings.get(0).partitionColumns().stream()
        .filter(
            name ->
                listings.stream()
                    .flatMap(listing -> listing.files().stream())
                    .allMatch(file -> file.has(name)))
        .map(name -> Iterables.indexOf(columns, column -> Names.same(column.name(), name)))
        .filter(position -> position >= 0 && canDivide(columns.get(position).type()))
        .toList();
  }

  private static Map<List<String>, Long> count(TableParts parts, List<Integer> columns) {
    Map<List<String>, Long> rows = new LinkedHashMap<>();
    parts.forEach(
        part -> {
          SqlText keys =
              SqlText.join(
                  ", ", mapAll(columns, i -> part.text(i, parts.table.columns().get(i).type())));
          part.source()
              .forEach(
                  SqlText.of(
                      "SELECT count(*), %s FROM %s GROUP BY ALL ORDER BY "
                          + String.join(", ", mapAll(columns, i -> "min(c" + i + ")"))
                          + " LIMIT "
                          + (MOST + 1),
                      keys,
                      part.from()),
                  row ->
                      rows.merge(
                          new ArrayList<>(row.subList(1, row.size())),
                          Long.parseLong(row.get(0)),
                          Long::sum));
        });
    return rows;
  }

  private static boolean canDivide(Type type) {
    return type.isOrdered() && !type.isNested();
  }

  /** The partitions have their values as text. One that a column's type lacks sets no limit. */
  static void write(List<ObjectNode> partitions, ClusterTable table, ObjectNode json) {
    List<ObjectNode> typed =
        mapAll(
            partitions,
            partition -> {
              ObjectNode own = partition.deepCopy();
              ObjectNode where = own.putObject("where");
              partition
                  .path("where")
                  .properties()
                  .forEach(
                      limit ->
                          table.columns().stream()
                              .filter(
                                  column ->
                                      Names.same(column.name(), limit.getKey())
                                          && canDivide(column.type()))
                              .forEach(
                                  column ->
                                      typed(limit.getValue(), column.type())
                                          .ifPresent(value -> where.set(column.name(), value))));
              return where.isEmpty() ? own.without("where") : own;
            });
    if (typed.size() <= MOST && Iterables.any(typed, partition -> partition.has("where"))) {
      json.set("partitions", Json.array(typed, partition -> partition));
    }
  }

  private static Optional<JsonNode> typed(JsonNode limit, Type type) {
    Function<JsonNode, Object> value =
        text -> requireNonNull(JsonInput.of(text, InvalidInputException::new).value(type));
    try {
      if (limit.isArray()) {
        return Optional.of(
            Json.array(
                limit.valueStream().toList(),
                text -> text.isNull() ? text : Json.value(value.apply(text), type)));
      }
      List<Object> ends = limit.valueStream().map(value).toList();
      ObjectNode range = Json.object();
      limit
          .properties()
          .forEach(end -> range.set(end.getKey(), Json.value(value.apply(end.getValue()), type)));
      // The database may order text otherwise.
      return ends.size() < 2 || type.compare(ends.get(0), ends.get(1)) < 0
          ? Optional.of(range)
          : Optional.empty();
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }
}
