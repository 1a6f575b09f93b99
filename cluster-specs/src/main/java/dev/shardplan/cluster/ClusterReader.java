package dev.shardplan.cluster;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.json.JsonInput;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a whole cluster state, and checks what one part says of another. */
final class ClusterReader {
  private static final int VERSION = 1;

  private final PlacementReader placements;
  private final Namespace<JsonInput> declared = new Namespace<>();

  private ClusterReader(MachineReader machines) {
    this.placements = new PlacementReader(machines);
  }

  static Cluster read(JsonInput json, Path directory) {
    json.checkVersion(VERSION);
    json.allowing("$schema", "version", "description", "machines", "links", "tables", "views");
    json.optional("description").ifPresent(JsonInput::text);
    MachineReader machines = new MachineReader(json.list("machines"));
    ClusterReader reader = new ClusterReader(machines);
    for (JsonInput table : json.list("tables")) {
      table.allowing(
          "name",
          "rows",
          "avgRowBytes",
          "columns",
          "primaryKey",
          "foreignKeys",
          "placement",
          "source");
      add(reader.declared, table, table);
    }
    Namespace<Object> relations = new Namespace<>();
    json.list("tables").forEach(table -> add(relations, table, reader.table(table)));
    json.list("views")
        .forEach(
            view ->
                add(
                    relations,
                    view,
                    new View(
                        view.allowing("name", "sql").get("name").name(), view.get("sql").text())));
    return new Cluster(
        (ObjectNode) json.node(),
        directory,
        machines.all(),
        machines.links(json.list("links")),
        relations,
        machines.assumptions(),
        Functions.standard());
  }

  private static <T> void add(Namespace<T> names, JsonInput owner, T thing) {
    JsonInput name = owner.get("name");
    if (!names.add(name.name(), thing)) {
      throw name.error("two tables or views are named \"" + name.text() + "\"");
    }
  }

  private ClusterTable table(JsonInput json) {
    List<JsonInput> written = json.get("columns").items();
    List<String> names = columnNames(json);
    Set<String> seen = new HashSet<>();
    for (JsonInput column : written) {
      if (!seen.add(Names.fold(column.get("name").text()))) {
        throw column
            .get("name")
            .error("two columns are named \"" + column.get("name").text() + "\"");
      }
    }
    if (written.isEmpty()) {
      throw json.get("columns").error("a table needs a column");
    }
    ImmutableList<Integer> primaryKey =
        json.list("primaryKey").isEmpty()
            ? ImmutableList.of()
            : ColumnReader.positions(json.get("primaryKey"), names);
    ImmutableList<TableColumn> columns =
        IntStream.range(0, written.size())
            .mapToObj(i -> ColumnReader.read(written.get(i), primaryKey.contains(i)))
            .collect(toImmutableList());
    Placement placement = placements.read(json, columns);
    Source source = json.optional("source").map(PlacementReader::source).orElse(null);
    if (source != null && placement.shards().stream().anyMatch(shard -> shard.source() != null)) {
      throw json.get("source")
          .error("give one source for the table or one for each shard, not both");
    }
    OptionalDouble rowBytes =
        json.has("avgRowBytes")
            ? OptionalDouble.of(Quantity.SIZE.read(json.get("avgRowBytes")))
            : OptionalDouble.empty();
    return new ClusterTable(
        json.get("name").name(),
        columns,
        rows(json, placement, source),
        rowBytes,
        primaryKey,
        mapAll(json.list("foreignKeys"), key -> foreignKey(key, names)),
        placement,
        source);
  }

  private static List<String> columnNames(JsonInput table) {
    return mapAll(
        table.get("columns").items(),
        column -> {
          if (!column.has("name")) {
            ColumnReader.read(column, false);
          }
          return column.get("name").name();
        });
  }

  private static OptionalDouble rows(
      JsonInput table, Placement placement, @Nullable Source source) {
    if (table.has("rows") || source != null) {
      return table.has("rows") ? ColumnReader.amount(table, "rows") : inlineRows(source);
    }
    double sum = 0;
    for (Placement.Shard shard : placement.shards()) {
      OptionalDouble rows = shard.rows().isPresent() ? shard.rows() : inlineRows(shard.source());
      if (rows.isEmpty()) {
        return rows;
      }
      sum += rows.getAsDouble();
    }
    return OptionalDouble.of(sum);
  }

  private static OptionalDouble inlineRows(@Nullable Source source) {
    return source != null && source.type().equals("inline")
        ? OptionalDouble.of(source.json().node().get("rows").size())
        : OptionalDouble.empty();
  }

  private ForeignKey foreignKey(JsonInput json, List<String> columns) {
    JsonInput references =
        json.allowing("columns", "references").get("references").allowing("table", "columns");
    JsonInput name = references.get("table");
    JsonInput target =
        name.locating(() -> declared.find(name.text()))
            .orElseThrow(
                () ->
                    name.error(
                        Names.unknown(
                            "table",
                            name.text(),
                            mapAll(declared.all(), table -> table.get("name").text()))));
    ImmutableList<Integer> own = ColumnReader.positions(json.get("columns"), columns);
    boolean usesPrimaryKey = !references.has("columns") && target.has("primaryKey");
    ImmutableList<Integer> referenced =
        ColumnReader.positions(
            usesPrimaryKey ? target.get("primaryKey") : references.get("columns"),
            columnNames(target));
    if (own.size() != referenced.size()) {
      throw json.error(
          "the key has " + own.size() + " columns, and references " + referenced.size());
    }
    return new ForeignKey(own, target.get("name").text(), referenced);
  }
}
