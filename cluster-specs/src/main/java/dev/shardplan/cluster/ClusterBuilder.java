package dev.shardplan.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScannableTable;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Describes a cluster in Java. It has the meaning, the defaults and the checks of a cluster state.
 *
 * <pre>{@code
 * Cluster cluster = Cluster.builder()
 *     .machines("db", 8)
 *     .table(TableBuilder.named("users")
 *         .column("id", Type.BIGINT)
 *         .primaryKey("id")
 *         .rows(1e7)
 *         .placement(PlacementBuilder.hash("id").shards(64)))
 *     .build();
 * }</pre>
 */
public final class ClusterBuilder {
  /** It never follows the tables' indexes, as a state's does: some tables may not be loaded yet. */
  private final ObjectNode json = Json.object().put("version", 1).put("indexedPrimaryKeys", false);

  private final Map<String, Map<Integer, ScannableTable>> objects = new HashMap<>();
  private @Nullable Adapters adapters;
  private @Nullable TableLoader loader;

  ClusterBuilder() {}

  /** Adds a machine with the default hardware. */
  @CanIgnoreReturnValue
  public ClusterBuilder machine(String name) {
    addMachines(name);
    return this;
  }

  @CanIgnoreReturnValue
  public ClusterBuilder machine(String name, Hardware hardware) {
    return describe(addMachines(name), hardware);
  }

  /** Adds a group with the default hardware, whose machines are name-1, name-2 and so on. */
  @CanIgnoreReturnValue
  public ClusterBuilder machines(String name, int count) {
    addMachines(name).put("count", count);
    return this;
  }

  @CanIgnoreReturnValue
  public ClusterBuilder machines(String name, int count, Hardware hardware) {
    return describe(addMachines(name).put("count", count), hardware);
  }

  private ObjectNode addMachines(String name) {
    return json.withArrayProperty("machines").addObject().put("name", name);
  }

  private ClusterBuilder describe(ObjectNode group, Hardware hardware) {
    group.put("zone", hardware.zone()).put("cores", hardware.cores());
    group.set("ram", JavaJson.amount(hardware.ram()));
    group.set("network", JavaJson.amount(hardware.network()));
    ObjectNode disk = group.putObject("disk");
    disk.set("read", JavaJson.amount(hardware.diskRead()));
    disk.set("write", JavaJson.amount(hardware.diskWrite()));
    disk.set("seek", JavaJson.amount(hardware.diskSeek()));
    return this;
  }

  @CanIgnoreReturnValue
  public ClusterBuilder link(Link link) {
    ObjectNode added = json.withArrayProperty("links").addObject();
    added.set("between", JavaJson.names(link.zone(), link.otherZone()));
    if (link.bandwidth() != Double.POSITIVE_INFINITY) {
      added.set("bandwidth", JavaJson.amount(link.bandwidth()));
    }
    added.set("latency", JavaJson.amount(link.latency()));
    return this;
  }

  @CanIgnoreReturnValue
  public ClusterBuilder engine(Engine engine) {
    json.set("engine", EngineJson.write(engine));
    return this;
  }

  @CanIgnoreReturnValue
  public ClusterBuilder timeZone(ZoneId zone) {
    json.put("timeZone", zone.normalized().getId());
    return this;
  }

  /** Says that each primary key has a B-tree. That of a table in a database has one anyway. */
  @CanIgnoreReturnValue
  public ClusterBuilder indexedPrimaryKeys() {
    json.put("indexedPrimaryKeys", true);
    return this;
  }

  /** The factories and shard functions that tables may name; by default the installed ones. */
  @CanIgnoreReturnValue
  public ClusterBuilder adapters(Adapters given) {
    adapters = given;
    return this;
  }

  /** Adds a table as it is now. */
  @CanIgnoreReturnValue
  public ClusterBuilder table(TableBuilder table) {
    json.withArrayProperty("tables").add(table.toJson());
    objects.put(table.name(), table.objects());
    return this;
  }

  /** Where to ask for a name that is none of the tables and views given here. */
  @CanIgnoreReturnValue
  public ClusterBuilder tablesFrom(TableLoader catalog) {
    loader = catalog;
    return this;
  }

  @CanIgnoreReturnValue
  public ClusterBuilder view(String name, String sql) {
    json.withArrayProperty("views").addObject().put("name", name).put("sql", sql);
    return this;
  }

  /**
   * The cluster, whose paths are relative to the working directory.
   *
   * @throws InvalidClusterException naming the fault, and its place as a state would have it
   */
  public Cluster build() {
    ObjectSources sources = new ObjectSources();
    objects.forEach(sources::add);
    Origin origin =
        Origin.of(
            json.deepCopy(),
            StoredState.of(null),
            Path.of("").toAbsolutePath(),
            (adapters == null ? Adapters.installed() : adapters).with(sources));
    return ClusterReader.read(
        origin.withLoaded(loader == null ? null : new LoadedTables(loader, sources)));
  }
}
