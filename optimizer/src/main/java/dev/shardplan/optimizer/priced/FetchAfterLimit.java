package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Sorts only the keys of a table's rows, and fetches the other columns of those that are left.
 *
 * <pre>
 * rows 1,000,000 to 1,000,020 by x (a)   sort by x (a SEMI (those rows by x (id, x (a))) ON id)
 * </pre>
 */
final class FetchAfterLimit {
  private FetchAfterLimit() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Sort sort
            && Filter.inputOf(Project.inputOf(sort.input())) instanceof Scan scan)
        || sort.offset() <= sort.limit()
        || sort.keys().isEmpty()
        || Iterables.any(Subplans.nodes(sort.input()), LogicalNode::isVolatile)
        || rowKeyOf(scan.table()).isEmpty()
        || Sizes.ifLarge(sort.input(), context)
            .filter(rows -> rows.width(context.neededOf(sort)) > 2 * rows.width(sort.expressions()))
            .isEmpty()) {
      return node;
    }
    List<Integer> rowKey = rowKeyOf(scan.table());
    Map<Column, Integer> positions = new LinkedHashMap<>(scan.positions());
    Scan.of(scan.table(), scan.alias())
        .positions()
        .forEach(
            (column, position) -> {
              if (rowKey.contains(position) && !positions.containsValue(position)) {
                positions.put(column, position);
              }
            });
    List<Column> key = keepIf(positions.keySet(), column -> rowKey.contains(positions.get(column)));
    LogicalNode rows =
        Subplans.rewrite(
            sort.input(),
            part ->
                part == scan
                    ? new Scan(scan.table(), scan.alias(), ImmutableMap.copyOf(positions))
                    : part);
    Reader narrow = Reader.of(rows);
    LogicalNode page =
        new Sort(narrow.node(), narrow.mapping().order(sort.keys()), sort.offset(), sort.limit());
    return new Sort(
        new Join(
            JoinKind.SEMI,
            rows,
            page,
            Junction.and(
                mapAll(key, column -> Comparison.equal(column, narrow.mapping().column(column))))),
        sort.keys(),
        0,
        Sort.NO_LIMIT);
  }

  /** A key that every row has, or no columns. */
  private static List<Integer> rowKeyOf(Table table) {
    return table.keys().stream()
        .filter(key -> !Iterables.any(key, position -> table.columns().get(position).nullable()))
        .findFirst()
        .orElse(List.of());
  }
}
