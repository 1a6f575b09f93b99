package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.Adapters;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A cluster state: machines, the links between their zones, tables and views. Immutable. */
public final class Cluster implements Catalog {
  /** The names of the ready-made specs. */
  public static final ImmutableList<String> SPECS =
      ImmutableList.of("one-machine", "tpch-8", "unequal-machines", "two-zones");

  private static final int DEEPEST_NESTING = 100;

  private final Origin origin;
  private final ImmutableList<Machine> machines;
  private final ImmutableSet<Machine> down;
  private final Engine engine;
  private final ImmutableList<Link> links;

  /** Each a {@link ClusterTable} or a {@link View}. */
  private final Namespace<Object> relations;

  private final ImmutableList<String> assumptions;
  private final ZoneId timeZone;
  private final Functions functions;

  Cluster(
      Origin origin,
      ImmutableList<Machine> machines,
      ImmutableSet<Machine> down,
      Engine engine,
      ImmutableList<Link> links,
      Namespace<Object> relations,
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
    ObjectNode document = Json.object().setAll((ObjectNode) origin.document());
    document.set("engine", EngineJson.write(other));
    return new Cluster(
        origin.withDocument(document),
        machines,
        down,
        other,
        links,
        relations,
        assumptions,
        timeZone,
        functions);
  }

  /**
   * This cluster, for queries in another time zone. The state stays as it is: its own {@code
   * timeZone} still says how stored text without an offset is read.
   */
  public Cluster withTimeZone(ZoneId zone) {
    return ClusterReader.read(origin.withTimeZone(zone));
  }

  /**
   * Reads another state, with this cluster's folder, adapters, added functions, comments and
   * private statistics.
   */
  public Cluster withState(JsonNode json) {
    return ClusterReader.read(origin.withDocument(copyOf(json)));
  }

  /**
   * The state as it was written, to change and read again with {@link #withState}. It holds none of
   * the private statistics.
   */
  public ObjectNode toJson() {
    return origin.document().deepCopy();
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
    return ClusterReader.read(
        origin.withPrivateStatistics(origin.privateStatistics().with(origin.document(), checked)));
  }

  public Cluster withPrivateStatistics(String table, JsonNode json) {
    return withPrivateStatistics(Map.of(table, json));
  }

  /** Those that fit the table, as {@link #withPrivateStatistics(Map)} takes them. */
  public ObjectNode privateStatistics(String table) {
    return origin.privateStatistics().fitting(origin.document(), known(table).name()).deepCopy();
  }

  public boolean hasPrivateStatistics() {
    return origin.privateStatistics().toJson(origin.document()).isPresent();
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
    origin.stored().save(origin.document(), origin.privateStatistics(), file);
  }

  /** The folder that the paths of sources are relative to. */
  public Path directory() {
    return origin.directory();
  }

  public ImmutableList<Machine> machines() {
    return machines;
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

  public ImmutableList<ClusterTable> tables() {
    return ImmutableList.copyOf(Iterables.filter(relations.all(), ClusterTable.class));
  }

  public ImmutableList<View> views() {
    return ImmutableList.copyOf(Iterables.filter(relations.all(), View.class));
  }

  /** The defaults that stand in for missing hardware figures, and what is not taken as written. */
  public ImmutableList<String> assumptions() {
    return assumptions;
  }

  @Override
  public Optional<ClusterTable> table(String name) {
    return relations
        .find(name)
        .filter(ClusterTable.class::isInstance)
        .map(ClusterTable.class::cast);
  }

  @Override
  public Optional<View> view(String name) {
    return relations.find(name).filter(View.class::isInstance).map(View.class::cast);
  }

  @Override
  public ImmutableList<String> names() {
    return concat(mapAll(tables(), ClusterTable::name), mapAll(views(), View::name));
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
