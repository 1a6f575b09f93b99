package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.Adapters;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A cluster state: machines, the links between their zones, tables and views. Immutable. */
public final class Cluster implements Catalog {
  /** The names of the ready-made specs. */
  public static final ImmutableList<String> SPECS =
      ImmutableList.of("one-machine", "tpch-8", "unequal-machines", "two-zones");

  private static final int DEEPEST_NESTING = 100;

  private final Origin origin;
  private final MachineReader machines;
  private final ImmutableSet<Machine> down;
  private final Engine engine;
  private final ImmutableList<Link> links;
  private final Relations relations;
  private final ImmutableList<String> assumptions;
  private final ZoneId timeZone;
  private final Functions functions;

  Cluster(
      Origin origin,
      MachineReader machines,
      ImmutableSet<Machine> down,
      Engine engine,
      ImmutableList<Link> links,
      Relations relations,
      ImmutableList<String> assumptions,
      ZoneId timeZone,
      Functions functions) {
    this.origin = origin;
    this.machines = machines;
    this.down = down;
    this.engine = engine;
    this.links = links;
    this.relations = relations;
    this.assumptions = assumptions;
    this.timeZone = timeZone;
    this.functions = functions;
  }

  /** Starts to describe a cluster in Java. */
  public static ClusterBuilder builder() {
    return new ClusterBuilder();
  }

  /**
   * Reads a cluster state from a file, with what fits it of its {@link #privateFile}.
   *
   * @throws InvalidClusterException naming the file, the place in it and the fault
   */
  public static Cluster load(Path file) {
    return load(file, Adapters.installed());
  }

  /** As {@link #load(Path)}, with these factories for its sources and schemas. */
  public static Cluster load(Path file, Adapters adapters) {
    try {
      String text = TextFiles.read(file, InvalidClusterException::new);
      return parse(
          text, StoredState.of(text, file), file.toAbsolutePath().resolveSibling(""), adapters);
    } catch (InvalidInputException e) {
      throw e.inside(file.toString());
    }
  }

  /** Reads a cluster state from JSON text. Its paths are relative to the working directory. */
  public static Cluster parse(String json) {
    return parse(json, Adapters.installed());
  }

  public static Cluster parse(String json, Adapters adapters) {
    return parse(json, StoredState.of(json), Path.of("").toAbsolutePath(), adapters);
  }

  private static Cluster parse(String text, StoredState stored, Path directory, Adapters adapters) {
    JsonNode json = Json.parse(text, InvalidClusterException::new);
    checkDepth(json);
    return ClusterReader.read(Origin.of(json, stored, directory, adapters));
  }

  /** Reads a cluster state from a JSON tree, whose paths are relative to the directory. */
  public static Cluster of(JsonNode json, Path directory) {
    return of(json, directory, Adapters.installed());
  }

  public static Cluster of(JsonNode json, Path directory, Adapters adapters) {
    return ClusterReader.read(Origin.of(copyOf(json), StoredState.of(null), directory, adapters));
  }

  private static JsonNode copyOf(JsonNode json) {
    checkDepth(json);
    return json.deepCopy();
  }

  static void checkDepth(JsonNode json) {
    JsonInput.of(json, InvalidClusterException::new).checkDepth(DEEPEST_NESTING);
  }

  /** Where the statistics that come from single rows lie, if the state in this file has any. */
  public static Path privateFile(Path state) {
    return new PrivateFile(StoredState.realPath(state)).path();
  }

  /** One of the ready-made {@link #SPECS}. All hold the TPC-H tables, at different sizes. */
  public static Cluster spec(String name) {
    return of(ReadyMadeSpecs.read(name), Path.of("").toAbsolutePath());
  }

  /** This cluster with more functions for its queries to call. */
  public Cluster withFunctions(Iterable<? extends FunctionDefinition> more) {
    return new Cluster(
        origin.withAddedFunctions(concat(origin.addedFunctions(), ImmutableList.copyOf(more))),
        machines,
        down,
        engine,
        links,
        relations,
        assumptions,
        timeZone,
        functions.with(more));
  }

  /** This cluster, planned for another engine than its state names. */
  public Cluster withEngine(Engine other) {
    return new Cluster(
        originWith("engine", EngineJson.write(other)),
        machines,
        down,
        other,
        links,
        relations,
        assumptions,
        timeZone,
        functions);
  }

  /** The origin with a field of its state replaced, or removed if the value is empty. */
  private Origin originWith(String field, JsonNode value) {
    ObjectNode document = Json.object().setAll((ObjectNode) origin.document());
    return origin.withDocument(
        value.isEmpty() ? document.without(field) : document.set(field, value));
  }

  /** This cluster with a machine, or a group, that no plan may use. */
  public Cluster withMachineDown(String name) {
    return withDown(Sets.union(down, ImmutableSet.copyOf(machines.named(name))));
  }

  /** This cluster with a machine, or a group, that plans may use again. */
  public Cluster withMachineUp(String name) {
    return withDown(Sets.difference(down, ImmutableSet.copyOf(machines.named(name))));
  }

  private Cluster withDown(Set<Machine> others) {
    if (others.size() == machines().size()) {
      throw new InvalidClusterException("every machine would be down");
    }
    return new Cluster(
        originWith("down", Json.array(others, machine -> Json.value(machine.name()))),
        machines,
        ImmutableSet.copyOf(others),
        engine,
        links,
        relations,
        assumptions,
        timeZone,
        functions);
  }

  /** This cluster with another number of rows for a table. */
  public Cluster withStatistics(String table, double rows) {
    return withStatistics(table, rows, Map.of());
  }

  /**
   * This cluster with another number of rows for a table, and with other statistics in place of all
   * that some of its columns had. No other table is touched, and a query that was built over this
   * cluster can be planned on the new one.
   */
  public Cluster withStatistics(String table, double rows, Map<String, ColumnStatistics> byColumn) {
    ClusterTable known = known(table);
    try {
      ObjectNode json =
          JavaJson.withStatistics(
              known
                  .written()
                  .orElseThrow(
                      () ->
                          new InvalidClusterException("only its schema can change its statistics")),
              rows,
              byColumn);
      return with(relations.withStatistics(known, json));
    } catch (InvalidInputException e) {
      throw e.inside("table " + known.name());
    }
  }

  private Cluster with(Relations others) {
    return new Cluster(
        origin, machines, down, engine, links, others, assumptions, timeZone, functions);
  }

  /**
   * This cluster, for queries in another time zone. The state stays as it is: its own {@code
   * timeZone} still says how stored text without an offset is read.
   */
  public Cluster withTimeZone(ZoneId zone) {
    Cluster moved = ClusterReader.read(origin.withTimeZone(zone));
    return moved.with(moved.relations.withChangesOf(relations));
  }

  /**
   * Reads another state, with this cluster's folder, adapters, added functions, comments and
   * private statistics. It has just the tables of that state, and no loader.
   */
  public Cluster withState(JsonNode json) {
    return ClusterReader.read(origin.withDocument(copyOf(json)).withLoaded(null));
  }

  /**
   * The state as it was written and has been changed since, to edit and read again with {@link
   * #withState}. It holds all of a loader's tables, and none of the private statistics.
   */
  public ObjectNode toJson() {
    return document().deepCopy();
  }

  private JsonNode document() {
    return relations.writtenInto(origin.document());
  }

  /**
   * This cluster with other statistics from single rows for some of the state's own tables.
   *
   * @param byTable for a table's name, an object with a {@code sample} and {@code columns}, or with
   *     neither. A column has its {@code name}, and any of {@code min}, {@code max}, {@code
   *     histogram} and {@code mostCommon}, which stand in for the state's.
   */
  public Cluster withPrivateStatistics(Map<String, ? extends JsonNode> byTable) {
    Map<String, JsonNode> checked = new HashMap<>();
    byTable.forEach(
        (name, json) -> {
          ClusterTable table = known(name);
          TableStatistics.read(JsonInput.of(json, InvalidClusterException::new), table.columns());
          checked.put(Names.fold(table.name()), json);
        });
    JsonNode document = document();
    return ClusterReader.read(
        origin
            .withDocument(document)
            .withLoaded(null)
            .withPrivateStatistics(origin.privateStatistics().with(document, checked)));
  }

  public Cluster withPrivateStatistics(String table, JsonNode json) {
    return withPrivateStatistics(Map.of(table, json));
  }

  /** Those that fit the table, as {@link #withPrivateStatistics(Map)} takes them. */
  public ObjectNode privateStatistics(String table) {
    return known(table)
        .written()
        .map(origin.privateStatistics()::fitting)
        .orElseGet(Json::object)
        .deepCopy();
  }

  public boolean hasPrivateStatistics() {
    return !origin.privateStatistics().isEmpty()
        && origin.privateStatistics().toJson(document()).isPresent();
  }

  private ClusterTable known(String table) {
    return table(table)
        .orElseThrow(() -> new InvalidClusterException(Names.unknown("table", table, names())));
  }

  /**
   * Replaces the file, atomically, with this state. The text that it was read from keeps its
   * comments and its layout. Private statistics go to the {@link #privateFile} alone.
   */
  public void save(Path file) throws IOException {
    origin.stored().save(document(), origin.privateStatistics(), file);
  }

  /** The folder that the paths of sources are relative to. */
  public Path directory() {
    return origin.directory();
  }

  public ImmutableList<Machine> machines() {
    return machines.all();
  }

  /** The machines that no plan may use. */
  public ImmutableSet<Machine> down() {
    return down;
  }

  public Engine engine() {
    return engine;
  }

  public ImmutableList<Link> links() {
    return links;
  }

  /** All tables. Those of a {@link TableLoader} are loaded for this. */
  public ImmutableList<ClusterTable> tables() {
    return relations.tables();
  }

  public ImmutableList<View> views() {
    return relations.views();
  }

  /** The defaults that stand in for missing hardware figures, and what is not taken as written. */
  public ImmutableList<String> assumptions() {
    return assumptions;
  }

  @Override
  public Optional<ClusterTable> table(String name) {
    return relations.table(name);
  }

  @Override
  public Optional<View> view(String name) {
    return relations.view(name);
  }

  @Override
  public ImmutableList<String> names() {
    return concat(relations.tableNames(true), mapAll(views(), View::name));
  }

  /** A query mostly names an enum of a table that it reads, so no other need be loaded. */
  @Override
  public Optional<Type> type(String name) {
    Catalog loadedSoFar =
        new Catalog() {
          @Override
          public Optional<ClusterTable> table(String table) {
            return relations.table(table);
          }

          @Override
          public ImmutableList<String> names() {
            return relations.tableNames(false);
          }
        };
    return loadedSoFar.type(name).or(() -> Catalog.super.type(name));
  }

  @Override
  public ZoneId timeZone() {
    return timeZone;
  }

  @Override
  public Functions functions() {
    return functions;
  }
}
