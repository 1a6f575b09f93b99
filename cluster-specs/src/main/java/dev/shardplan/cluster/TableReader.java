package dev.shardplan.cluster;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Declarations.DeclaredTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the tables of one cluster, at once or as they are loaded. Thread-safe. */
final class TableReader {
  private final Origin origin;
  private final PlacementReader placements;
  private final Namespace<DeclaredTable> declared;

  /** The zone in which stored text without an offset is read. No query changes it. */
  private final ZoneId storedZone;

  private final ZoneId queryZone;
  private final boolean areKeysIndexed;

  TableReader(
      Origin origin,
      MachineReader machines,
      Namespace<DeclaredTable> declared,
      ZoneId storedZone,
      boolean areKeysIndexed) {
    this.origin = origin;
    this.placements = new PlacementReader(machines, origin.adapters(), storedZone);
    this.declared = declared;
    this.storedZone = storedZone;
    this.queryZone = requireNonNullElse(origin.timeZone(), storedZone);
    this.areKeysIndexed = areKeysIndexed;
  }

  ZoneId queryZone() {
    return queryZone;
  }

  /** The table, and notes on what in it is not taken as written. */
  ClusterTable read(DeclaredTable table, Consumer<String> assumptions) {
    return table.reading(() -> table(table, assumptions));
  }

  /** The table with the statistics of a description that differs from its own in nothing else. */
  ClusterTable restated(ClusterTable table, JsonNode other) {
    JsonInput json = JsonInput.of(other, InvalidClusterException::new);
    List<Type> types = table.figures().types();
    return table.with(
        figures(
            json,
            true,
            types,
            columns(json, types, table.primaryKey()),
            rows(json, table.placement(), table.source().orElse(null))));
  }

  private ClusterTable table(DeclaredTable table, Consumer<String> assumptions) {
    JsonInput json = table.json();
    json.optional("broken").ifPresent(JsonInput::fields);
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
    List<Type> types =
        IntStream.range(0, written.size())
            .mapToObj(i -> type(table, i, written.get(i), assumptions))
            .toList();
    ImmutableList<TableColumn> columns = columns(json, types, primaryKey);
    primaryKey.forEach(
        i ->
            ColumnReader.checkKey(
                columns.get(i), Type::hasEquality, "equality", json.get("primaryKey")));
    Function<JsonInput, Source> sources = source -> source(source, table.name(), columns);
    Placement placement = placements.read(json, columns, sources);
    Source source = json.optional("source").map(sources).orElse(null);
    if (table.rows() != null) {
      if (source != null) {
        throw json.get("source").error("the schema gives this table's rows, so it takes no source");
      }
      source = new Source("schema", requireNonNull(table.schema()), table.rows());
    }
    if (source != null && placement.shards().stream().anyMatch(shard -> shard.source() != null)) {
      throw json.optional("source")
          .orElse(json)
          .error("give one source for the table or one for each shard, not both");
    }
    TableFigures figures =
        figures(json, table.schema() == null, types, columns, rows(json, placement, source));
    return new ClusterTable(
        table.name(),
        figures,
        primaryKey,
        foreignKeys(table, columns),
        indexes(json, columns),
        areKeysIndexed,
        placement,
        isTrusted(placement, table, columns, assumptions),
        source);
  }

  private ImmutableList<TableColumn> columns(
      JsonInput table, List<Type> types, List<Integer> primaryKey) {
    List<JsonInput> written = table.get("columns").items();
    return IntStream.range(0, written.size())
        .mapToObj(
            i ->
                ColumnReader.read(
                    written.get(i), types.get(i).inZone(storedZone), primaryKey.contains(i)))
        .collect(toImmutableList());
  }

  /**
   * @param isOwn whether the state holds the table, and no schema supplies it
   */
  private TableFigures figures(
      JsonInput json,
      boolean isOwn,
      List<Type> types,
      ImmutableList<TableColumn> columns,
      OptionalDouble rows) {
    TableStatistics statistics =
        refined(isOwn ? origin.privateStatistics().fitting(json.node()) : Json.object(), columns);
    return new TableFigures(
        isOwn ? json.node() : null,
        types,
        IntStream.range(0, types.size())
            .mapToObj(i -> statistics.columns().get(i).withType(types.get(i).inZone(queryZone)))
            .collect(toImmutableList()),
        rows,
        json.has("avgRowBytes")
            ? OptionalDouble.of(Quantity.SIZE.read(json.get("avgRowBytes")))
            : OptionalDouble.empty(),
        json.optional("partitions")
            .map(list -> PartitionReader.read(list, columns))
            .orElse(statistics.partitions()),
        json.optional("sample")
            .map(sample -> TableSample.read(sample, columns))
            .orElse(statistics.sample()));
  }

  /** With a loader they wait until they are used, or one table would load all that it leads to. */
  private Supplier<ImmutableList<ForeignKey>> foreignKeys(
      DeclaredTable table, List<TableColumn> columns) {
    Supplier<ImmutableList<ForeignKey>> keys =
        () ->
            mapAll(
                table.json().list("foreignKeys"), key -> foreignKey(key, columns, table.prefix()));
    return origin.loaded() == null ? Suppliers.ofInstance(keys.get()) : () -> table.reading(keys);
  }

  /** The stored order comes last, so that the others keep their places in the state's list. */
  private static ImmutableList<TableIndex> indexes(JsonInput table, List<TableColumn> columns) {
    ImmutableList<TableIndex> indexes =
        mapAll(table.list("indexes"), index -> index(index, columns));
    if (!table.list("sortedBy").isEmpty()) {
      JsonInput order = table.get("sortedBy");
      ImmutableList<Integer> positions =
          ColumnReader.positions(order, mapAll(columns, TableColumn::name));
      positions.forEach(
          i -> ColumnReader.checkKey(columns.get(i), Type::isOrdered, "order", order));
      indexes =
          concat(
              indexes,
              List.of(
                  new TableIndex(positions, false, TableIndex.BTREE, ImmutableList.of(), true)));
    }
    if (indexes.stream().filter(TableIndex::clustered).count() > 1) {
      throw table
          .get("indexes")
          .error("a table has one stored order: its \"sortedBy\", or one clustered index");
    }
    return indexes;
  }

  private static Type type(
      DeclaredTable table, int position, JsonInput column, Consumer<String> assumptions) {
    ColumnReader.checkFields(column);
    Type type = EarlierTypes.typeOf(table.json(), position, column);
    if (!type.equals(column.get("type").type())) {
      assumptions.accept(
          "%s.%s is read as %s, since its values or its use as a key do not fit %s"
              .formatted(table.name(), column.get("name").text(), type, column.get("type").text()));
    }
    return type;
  }

  private static boolean isTrusted(
      Placement placement,
      DeclaredTable table,
      List<TableColumn> columns,
      Consumer<String> assumptions) {
    boolean isConfirmed =
        table
            .json()
            .optional("placement")
            .filter(json -> json.flag("confirmed", false))
            .isPresent();
    if (isConfirmed || !EarlierTypes.mayMisplaceRows(placement, columns, table.json())) {
      return true;
    }
    assumptions.accept(
        "a row of "
            + table.name()
            + " may be in any shard, until its placement is \"confirmed\", as by analyze");
    return false;
  }

  private static TableStatistics refined(JsonNode finer, ImmutableList<TableColumn> columns) {
    try {
      return TableStatistics.read(JsonInput.of(finer, InvalidClusterException::new), columns);
    } catch (InvalidInputException e) {
      // The private file is damaged, and the state plans without it.
      return new TableStatistics(columns, null, Partitions.NONE);
    }
  }

  private Source source(JsonInput json, String table, List<TableColumn> columns) {
    String type = Names.fold(json.get("type").name());
    SourceDefinition definition =
        new SourceDefinition(json, table, ImmutableList.copyOf(columns), origin.directory());
    return new Source(
        type,
        json,
        origin
            .adapters()
            .tableFactory(type)
            .map(factory -> json.locating(() -> factory.create(definition)))
            .orElse(null));
  }

  private static List<String> columnNames(JsonInput table) {
    return mapAll(
        table.get("columns").items(),
        column -> {
          if (!column.has("name")) {
            ColumnReader.checkFields(column);
          }
          return column.get("name").name();
        });
  }

  private static OptionalDouble rows(
      JsonInput table, Placement placement, @Nullable Source source) {
    OptionalDouble whole =
        table.has("rows") ? ColumnReader.amount(table, "rows") : inlineRows(source);
    if (whole.isPresent()) {
      return whole;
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
        ? OptionalDouble.of(source.json().node().path("rows").size())
        : OptionalDouble.empty();
  }

  private static TableIndex index(JsonInput json, List<TableColumn> columns) {
    JsonInput listed =
        json.allowing("columns", "unique", "method", "include", "clustered", "guessed")
            .get("columns");
    json.flag("guessed", false);
    boolean unique = json.flag("unique", false);
    return new TableIndex(
        unique
            ? ColumnReader.key(listed, columns)
            : ColumnReader.positions(listed, mapAll(columns, TableColumn::name)),
        unique,
        json.optional("method").map(method -> Names.fold(method.name())).orElse(TableIndex.BTREE),
        json.list("include").isEmpty()
            ? ImmutableList.of()
            : ColumnReader.positions(json.get("include"), mapAll(columns, TableColumn::name)),
        json.flag("clustered", false));
  }

  private ForeignKey foreignKey(JsonInput json, List<TableColumn> columns, String schema) {
    JsonInput references =
        json.allowing("columns", "references").get("references").allowing("table", "columns");
    JsonInput name = references.get("table");
    Optional<LoadedTables> loaded = Optional.ofNullable(origin.loaded());
    DeclaredTable found =
        name.locating(
                () -> declared.find(schema + name.text()).or(() -> declared.find(name.text())))
            .or(() -> loaded.flatMap(tables -> tables.find(name.text())))
            .orElseThrow(
                () ->
                    name.error(
                        Names.unknown(
                            "table",
                            name.text(),
                            concat(
                                mapAll(declared.all(), DeclaredTable::name),
                                loaded
                                    .map(LoadedTables::listedNames)
                                    .orElse(ImmutableList.of())))));
    JsonInput target = found.json();
    ImmutableList<Integer> own = ColumnReader.key(json.get("columns"), columns);
    boolean usesPrimaryKey = !references.has("columns") && target.has("primaryKey");
    ImmutableList<Integer> referenced =
        ColumnReader.positions(
            usesPrimaryKey ? target.get("primaryKey") : references.get("columns"),
            columnNames(target));
    if (own.size() != referenced.size()) {
      throw json.error(
          "the key has " + own.size() + " columns, and references " + referenced.size());
    }
    return new ForeignKey(own, found.name(), referenced);
  }
}
