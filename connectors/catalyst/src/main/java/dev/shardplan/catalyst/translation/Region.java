package dev.shardplan.catalyst.translation;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.optimizer.search.Hint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A region of Spark's plan in our algebra: once to be optimized, and once just as Spark would run
 * it.
 */
public final class Region {
  /** A column with fewer NULLs than this loses little without an early test for them. */
  private static final double FEW_NULLS = 0.1;

  private final LogicalPlan original;
  private final List<Hint> sparksChoices = new ArrayList<>();
  private final LogicalNode free;
  private final LogicalNode fixed;

  /**
   * For each table, the positions of the columns that are read. The table of a cluster state has
   * just those.
   */
  private final Map<SourceTable, List<Integer>> read = new LinkedHashMap<>();

  private final Set<SourceTable> testedByFunctions = new HashSet<>();

  public Region(LogicalPlan original) {
    Map<LogicalPlan, SourceTable> tables = new LinkedHashMap<>();
    this.original = original;
    this.free = new RegionReader(tables, null).readRegion(original);
    this.fixed = new RegionReader(tables, sparksChoices).readRegion(original);
    Set<Column> used = new HashSet<>();
    List<LogicalNode> nodes = Subplans.nodes(fixed);
    nodes.forEach(
        node -> node.expressions().forEach(expression -> expression.forEachColumn(used::add)));
    for (LogicalNode node : nodes) {
      if (node instanceof Scan scan) {
        List<Integer> positions =
            read.computeIfAbsent((SourceTable) scan.table(), unused -> new ArrayList<>());
        scan.positions()
            .forEach(
                (column, position) -> {
                  if (used.contains(column) && !positions.contains(position)) {
                    positions.add(position);
                  }
                });
      } else if (node instanceof Filter filter
          && node.input() instanceof Scan scan
          && hasCall(filter.condition())) {
        testedByFunctions.add((SourceTable) scan.table());
      }
    }
  }

  static boolean hasCall(Expression expression) {
    return expression instanceof Call || Iterables.any(expression.operands(), Region::hasCall);
  }

  public List<SourceTable> tables() {
    return ImmutableList.copyOf(read.keySet());
  }

  /** In the order that the table of a cluster state must have them in. */
  public List<Attribute> columnsRead(SourceTable table) {
    return mapAll(requireNonNull(read.get(table)), table::attribute);
  }

  public boolean isTestedByFunctions(SourceTable table) {
    return testedByFunctions.contains(table);
  }

  /** The query to optimize. */
  public dev.shardplan.algebra.logical.LogicalPlan query(Cluster cluster) {
    LogicalNode root = onTablesOf(cluster, free);
    Set<Column> seldomNull = new HashSet<>();
    for (Scan scan : Iterables.filter(Subplans.nodes(root), Scan.class)) {
      scan.positions()
          .forEach(
              (column, position) -> {
                if (((ClusterTable) scan.table())
                        .columns()
                        .get(position)
                        .statistics()
                        .nullFraction()
                        .orElse(1)
                    < FEW_NULLS) {
                  seldomNull.add(column);
                }
              });
    }
    return consumed(new DropImpliedNullTests(seldomNull::contains).in(root, List.of()));
  }

  /** The query in which no join can move. With {@link #sparksChoices}, its plan is Spark's. */
  public dev.shardplan.algebra.logical.LogicalPlan asWritten(Cluster cluster) {
    return consumed(onTablesOf(cluster, fixed));
  }

  public List<Hint> sparksChoices() {
    return sparksChoices;
  }

  private static dev.shardplan.algebra.logical.LogicalPlan consumed(LogicalNode root) {
    return new dev.shardplan.algebra.logical.LogicalPlan(
        root,
        mapAll(
            ((Foreign) root).results(),
            column -> new dev.shardplan.algebra.logical.LogicalPlan.Output(column.name(), column)));
  }

  private LogicalNode onTablesOf(Cluster cluster, LogicalNode root) {
    return Subplans.rewrite(
        root,
        node -> {
          if (!(node instanceof Scan scan)) {
            return node;
          }
          List<Integer> positions = requireNonNull(read.get((SourceTable) scan.table()));
          return new Scan(
              cluster.table(scan.table().name()).orElseThrow(),
              scan.alias(),
              ImmutableMap.copyOf(
                  Maps.transformValues(
                      Maps.filterValues(scan.positions(), positions::contains),
                      positions::indexOf)));
        });
  }

  SourceTable tableOf(dev.shardplan.algebra.catalog.Table stored) {
    return keepIf(read.keySet(), table -> table.name().equals(stored.name())).get(0);
  }

  /** Spark's attribute for each column of a scan. */
  Map<Column, Attribute> attributesOf(
      dev.shardplan.algebra.catalog.Table stored, Map<Column, Integer> positions) {
    return ImmutableMap.copyOf(Maps.transformValues(positions, columnsRead(tableOf(stored))::get));
  }

  List<Attribute> results() {
    return list(original.output());
  }
}
