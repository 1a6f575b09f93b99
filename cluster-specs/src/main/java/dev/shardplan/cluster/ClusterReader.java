package dev.shardplan.cluster;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Declarations.DeclaredTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a whole cluster state, and checks what one part says of another. */
final class ClusterReader {
  private static final int VERSION = 1;

  private final PlacementReader placements;
  private final Origin origin;
  private final Namespace<DeclaredTable> declared = new Namespace<>();

  private final List<String> assumptions = new ArrayList<>();

  /** The zone in which stored text without an offset is read. No query changes it. */
  private final ZoneId storedZone;

  private final ZoneId queryZone;

  /** Such a state describes databases, in which each primary key has an index too. */
  private final boolean listsIndexes;

  private ClusterReader(MachineReader machines, Origin origin, ZoneId storedZone) {
    this.listsIndexes =
        Iterables.any(origin.document().path("tables"), table -> table.has("indexes"));
    this.placements = new PlacementReader(machines);
    this.origin = origin;
    this.storedZone = storedZone;
    this.queryZone = requireNonNullElse(origin.timeZone(), storedZone);
  }

  static Cluster read(Origin origin) {
    JsonInput json = JsonInput.of(origin.document(), InvalidClusterException::new);
    json.checkVersion(VERSION);
    json.allowing(
        "$schema",
        "version",
        "description",
        "timeZone",
        "machines",
        "links",
        "tables",
        "views",
        "schemas",
        "functions",
        "engine",
        "down");
    json.optional("description").ifPresent(JsonInput::text);
    MachineReader machines = new MachineReader(json.list("machines"));
    Declarations declarations = new Declarations(json, origin.directory(), origin.adapters());
    ClusterReader reader =
        new ClusterReader(
            machines,
            origin,
            json.optional("timeZone")
                .map(zone -> zone.locating(() -> TimeZones.parse(zone.text())))
                .orElse(ZoneOffset.UTC));
    // All tables are declared before any is read, since a foreign key may look ahead.
    List<String> names =
        mapAll(declarations.tables, table -> table.reading(() -> reader.declare(table)));
    Namespace<Object> relations = new Namespace<>();
    for (int i = 0; i < names.size(); i++) {
      DeclaredTable table = declarations.tables.get(i);
      relations.add(names.get(i), table.reading(() -> reader.table(table)));
    }
    declarations.views.forEach(
        view -> add(relations, view.view().name(), view.view(), view.place()));
    Functions declaredFunctions = DeclaredFunctions.read(json.list("functions"), reader.queryZone);
    List<FunctionDefinition> functions = concat(declarations.functions, origin.addedFunctions());
    return new Cluster(
        origin,
        machines.all(),
        machines.down(json.list("down")),
        json.optional("engine").map(EngineJson::read).orElse(Engine.GENERIC),
        machines.links(json.list("links")),
        relations,
        concat(machines.assumptions(), reader.assumptions),
        reader.queryZone,
        functions.isEmpty() ? declaredFunctions : declaredFunctions.with(functions));
  }

  private String declare(DeclaredTable table) {
    table.json().allowing(ClusterTable.JSON_FIELDS.toArray(new String[0]));
    add(declared, table.name(), table, table.json().get("name"));
    return table.name();
  }

  private static <T> void add(Namespace<T> names, String name, T thing, JsonInput place) {
    if (!names.add(name, thing)) {
      throw place.error("two tables or views are named \"" + name + "\"");
    }
  }

  private ClusterTable table(DeclaredTable table) {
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
        IntStream.range(0, written.size()).mapToObj(i -> type(table, i, written.get(i))).toList();
    ImmutableList<TableColumn> columns =
        IntStream.range(0, written.size())
            .mapToObj(
                i ->
                    ColumnReader.read(
                        written.get(i), types.get(i).inZone(storedZone), primaryKey.contains(i)))
            .collect(toImmutableList());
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
    OptionalDouble rowBytes =
        json.has("avgRowBytes")
            ? OptionalDouble.of(Quantity.SIZE.read(json.get("avgRowBytes")))
            : OptionalDouble.empty();
    TableStatistics statistics = refined(table, columns);
    return new ClusterTable(
        table.name(),
        IntStream.range(0, types.size())
            .mapToObj(i -> statistics.columns().get(i).withType(types.get(i).inZone(queryZone)))
            .collect(toImmutableList()),
        rows(json, placement, source),
        rowBytes,
        primaryKey,
        mapAll(json.list("foreignKeys"), key -> foreignKey(key, columns, table.prefix())),
        mapAll(json.list("indexes"), index -> index(index, columns)),
        listsIndexes,
        placement,
        isTrusted(placement, table, columns),
        json.optional("partitions")
            .map(list -> PartitionReader.read(list, columns))
            .orElse(statistics.partitions()),
        source,
        json.optional("sample")
            .map(sample -> TableSample.read(sample, columns))
            .orElse(statistics.sample()));
  }

  private Type type(DeclaredTable table, int position, JsonInput column) {
    ColumnReader.checkFields(column);
    Type type = EarlierTypes.typeOf(table.json(), position, column);
    if (!type.equals(column.get("type").type())) {
      assumptions.add(
          "%s.%s is read as %s, since its values or its use as a key do not fit %s"
              .formatted(table.name(), column.get("name").text(), type, column.get("type").text()));
    }
    return type;
  }

  private boolean isTrusted(Placement placement, DeclaredTable table, List<TableColumn> columns) {
    boolean isConfirmed =
        table
            .json()
            .optional("placement")
            .filter(json -> json.flag("confirmed", false))
            .isPresent();
    if (isConfirmed || !EarlierTypes.mayMisplaceRows(placement, columns, table.json())) {
      return true;
    }
    assumptions.add(
        "a row of "
            + table.name()
            + " may be in any shard, until its placement is \"confirmed\", as by analyze");
    return false;
  }

  private TableStatistics refined(DeclaredTable table, ImmutableList<TableColumn> columns) {
    JsonNode finer =
        table.schema() == null
            ? origin.privateStatistics().fitting(table.json().node())
            : Json.object();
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
        json.allowing("columns", "unique", "method", "include", "clustered").get("columns");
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
    DeclaredTable found =
        name.locating(
                () -> declared.find(schema + name.text()).or(() -> declared.find(name.text())))
            .orElseThrow(
                () ->
                    name.error(
                        Names.unknown(
                            "table", name.text(), mapAll(declared.all(), DeclaredTable::name))));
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
