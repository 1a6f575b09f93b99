package dev.shardplan.catalyst;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.catalyst.parts.SparkTypes;
import dev.shardplan.catalyst.statistics.Input;
import dev.shardplan.catalyst.translation.Region;
import dev.shardplan.catalyst.translation.SourceTable;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.constraints.Constraint;
import org.apache.spark.sql.connector.catalog.constraints.PrimaryKey;
import org.apache.spark.sql.connector.catalog.constraints.Unique;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.V1ScanWrapper;
import org.jspecify.annotations.Nullable;

/**
 * The keys that are promised of a region's tables: by a cluster state, or by constraints that Spark
 * may rely on.
 */
record Keys(Region region, @Nullable Cluster state) {
  void addTo(ObjectNode json, SourceTable table) {
    primaryKey(table).ifPresent(key -> json.set("primaryKey", Json.array(key, Json::value)));
    ArrayNode foreignKeys = json.putArray("foreignKeys");
    declared(table)
        .ifPresent(
            own ->
                own.foreignKeys()
                    .forEach(
                        key -> {
                          for (SourceTable other : region.tables()) {
                            // Rows that a filter has pruned are not there to be referred to.
                            ClusterTable target =
                                declared(other)
                                    .filter(
                                        found ->
                                            found.name().equals(key.referencedTable())
                                                && other.input().partitionTests().isEmpty())
                                    .orElse(null);
                            Optional<List<String>> from =
                                namesIn(table, namesAt(own, key.columns()));
                            Optional<List<String>> to =
                                target == null
                                    ? Optional.empty()
                                    : namesIn(other, namesAt(target, key.referencedColumns()));
                            if (from.isPresent()
                                && to.isPresent()
                                && to.equals(primaryKey(other))) {
                              ObjectNode written = foreignKeys.addObject();
                              written.set("columns", Json.array(from.orElseThrow(), Json::value));
                              written.putObject("references").put("table", other.name());
                            }
                          }
                        }));
  }

  private Optional<List<String>> primaryKey(SourceTable table) {
    return Stream.concat(
            declared(table).map(own -> namesAt(own, own.primaryKey())).stream(),
            reliedOn(table.input().relation()).stream())
        .flatMap(key -> namesIn(table, key).stream())
        .findFirst();
  }

  private static List<String> namesAt(ClusterTable table, List<Integer> positions) {
    return mapAll(positions, position -> table.columns().get(position).name());
  }

  /** The columns as the region's own state names them, if it reads them all. */
  private Optional<List<String>> namesIn(SourceTable table, List<String> key) {
    List<Attribute> read = region.columnsRead(table);
    List<Integer> positions =
        mapAll(key, name -> Iterables.indexOf(read, column -> Names.same(column.name(), name)));
    boolean isKey =
        !key.isEmpty()
            && !positions.contains(-1)
            && Iterables.all(
                positions,
                position -> SparkTypes.ours(read.get(position).dataType()).equalValuesAreSame());
    return isKey ? Optional.of(mapAll(positions, RegionCluster::columnName)) : Optional.empty();
  }

  /** The state's table of the same name in the catalog, or with the same file or folder. */
  private Optional<ClusterTable> declared(SourceTable table) {
    Input input = table.input();
    List<String> names =
        input
            .catalogTable()
            .map(CatalogTable::identifier)
            .map(
                name ->
                    name.database().contains("default")
                        ? List.of(name.table(), "default." + name.table())
                        : List.of(name.database().getOrElse(() -> "") + "." + name.table()))
            .orElse(List.of());
    List<URI> roots =
        input
            .stored()
            .filter(
                files -> files.options().keys().forall(option -> option.equalsIgnoreCase("path")))
            .map(files -> mapAll(list(files.location().rootPaths()), root -> root.toUri()))
            .orElse(ImmutableList.of());
    return state == null
        ? Optional.empty()
        : state.tables().stream()
            .filter(
                own ->
                    Iterables.any(names, name -> Names.same(name, own.name()))
                        || (roots.size() == 1 && isAt(own, state, roots.get(0))))
            .findFirst();
  }

  private static boolean isAt(ClusterTable table, Cluster state, URI root) {
    return "file".equals(root.getScheme())
        && table
            .source()
            .filter(source -> source.type().equals("file"))
            .filter(
                source ->
                    state
                        .directory()
                        .resolve(source.json().get("path").text())
                        .normalize()
                        .equals(Path.of(root.getPath())))
            .isPresent();
  }

  /**
   * Constraints came with Spark 4.1. A source that has joined or grouped the table gives other
   * attributes.
   */
  private static List<List<String>> reliedOn(LogicalPlan plan) {
    if (!(plan instanceof DataSourceV2ScanRelation scan)
        || scan.scan() instanceof V1ScanWrapper
        || !scan.outputSet().subsetOf(scan.relation().outputSet())
        || org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("4.0.")) {
      return List.of();
    }
    List<List<String>> keys = new ArrayList<>();
    for (Constraint constraint : scan.relation().table().constraints()) {
      NamedReference[] columns =
          constraint instanceof PrimaryKey key
              ? key.columns()
              : constraint instanceof Unique key ? key.columns() : new NamedReference[0];
      List<String> names =
          mapAll(Arrays.asList(columns), column -> String.join(".", column.fieldNames()));
      boolean isNeverNull =
          constraint instanceof PrimaryKey
              || !scan.output()
                  .exists(column -> column.nullable() && names.contains(column.name()));
      if (constraint.rely() && isNeverNull) {
        keys.add(names);
      }
    }
    return keys;
  }
}
