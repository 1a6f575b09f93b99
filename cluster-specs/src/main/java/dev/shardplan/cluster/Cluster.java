package dev.shardplan.cluster;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.TextFiles;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.Adapters;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A cluster state: machines, the links between their zones, tables and views. Immutable. */
public final class Cluster implements Catalog {
  /** The names of the ready-made specs. */
  public static final ImmutableList<String> SPECS =
      ImmutableList.of("one-machine", "tpch-8", "unequal-machines", "two-zones");

  private static final int DEEPEST_NESTING = 100;

  /** What a cluster was made from, and the functions that it was given afterwards. */
  record Origin(
      ObjectNode document,
      Path directory,
      Adapters adapters,
      ImmutableList<FunctionDefinition> addedFunctions) {}

  private final Origin origin;
  private final ImmutableList<Machine> machines;
  private final ImmutableSet<Machine> down;
  private final Engine engine;
  private final ImmutableList<Link> links;

  /** Each a {@link ClusterTable} or a {@link View}. */
  private final Namespace<Object> relations;

  private final ImmutableList<String> assumptions;
  private final Functions functions;

  Cluster(
      Origin origin,
      ImmutableList<Machine> machines,
      ImmutableSet<Machine> down,
      Engine engine,
      ImmutableList<Link> links,
      Namespace<Object> relations,
      ImmutableList<String> assumptions,
      Functions functions) {
    this.origin = origin;
    this.machines = machines;
    this.down = down;
    this.engine = engine;
    this.links = links;
    this.relations = relations;
    this.assumptions = assumptions;
    this.functions = functions;
  }

  /**
   * Reads a cluster state from a file.
   *
   * @throws InvalidClusterException naming the file, the place in it and the fault
   */
  public static Cluster load(Path file) {
    return load(file, Adapters.installed());
  }

  /** As {@link #load(Path)}, with these factories for its sources and schemas. */
  public static Cluster load(Path file, Adapters adapters) {
    try {
      return read(
          Json.parse(
              TextFiles.read(file, InvalidClusterException::new), InvalidClusterException::new),
          UnaryOperator.identity(),
          file.toAbsolutePath().resolveSibling(""),
          adapters);
    } catch (InvalidInputException e) {
      throw e.inside(file.toString());
    }
  }

  /** Reads a cluster state from JSON text. Its paths are relative to the working directory. */
  public static Cluster parse(String json) {
    return parse(json, Adapters.installed());
  }

  public static Cluster parse(String json, Adapters adapters) {
    return read(
        Json.parse(json, InvalidClusterException::new),
        UnaryOperator.identity(),
        Path.of("").toAbsolutePath(),
        adapters);
  }

  /** Reads a cluster state from a JSON tree, whose paths are relative to the directory. */
  public static Cluster of(JsonNode json, Path directory) {
    return of(json, directory, Adapters.installed());
  }

  public static Cluster of(JsonNode json, Path directory, Adapters adapters) {
    return read(json, JsonNode::deepCopy, directory, adapters);
  }

  private static Cluster read(
      JsonNode json, UnaryOperator<JsonNode> owned, Path directory, Adapters adapters) {
    JsonInput.of(json, InvalidClusterException::new).checkDepth(DEEPEST_NESTING);
    return ClusterReader.read(
        JsonInput.of(owned.apply(json), InvalidClusterException::new), directory, adapters);
  }

  /** One of the ready-made {@link #SPECS}. All hold the TPC-H tables, at different sizes. */
  public static Cluster spec(String name) {
    return of(ReadyMadeSpecs.read(name), Path.of("").toAbsolutePath());
  }

  /** This cluster with more functions for its queries to call. */
  public Cluster withFunctions(Iterable<? extends FunctionDefinition> more) {
    return new Cluster(
        new Origin(
            origin.document,
            origin.directory,
            origin.adapters,
            concat(origin.addedFunctions, ImmutableList.copyOf(more))),
        machines,
        down,
        engine,
        links,
        relations,
        assumptions,
        functions.with(more));
  }

  /** This cluster, planned for another engine than its state names. */
  public Cluster withEngine(Engine other) {
    ObjectNode document = Json.object().setAll(origin.document);
    document.set("engine", EngineJson.write(other));
    return new Cluster(
        new Origin(document, origin.directory, origin.adapters, origin.addedFunctions),
        machines,
        down,
        other,
        links,
        relations,
        assumptions,
        functions);
  }

  /** Reads another state, with this cluster's folder, adapters and added functions. */
  public Cluster withState(JsonNode json) {
    return of(json, origin.directory, origin.adapters).withFunctions(origin.addedFunctions);
  }

  /** The state as it was written, to change and read again with {@link #withState}. */
  public ObjectNode toJson() {
    return origin.document.deepCopy();
  }

  /** Replaces the file, atomically, with this state laid out for reading and diffing. */
  public void save(Path file) throws IOException {
    ClusterWriter.write(origin.document, file);
  }

  /** The folder that the paths of sources are relative to. */
  public Path directory() {
    return origin.directory;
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

  /** The defaults that stand in for hardware figures which the state leaves out. */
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
  public Functions functions() {
    return functions;
  }
}
