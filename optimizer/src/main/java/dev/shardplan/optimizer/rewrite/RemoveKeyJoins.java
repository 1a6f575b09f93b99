package dev.shardplan.optimizer.rewrite;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ForeignKey;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Removes a table that is joined along a foreign key, and of which nothing but its key is read.
 *
 * <pre>
 * orders JOIN customers ON customer_id = id   filter customer_id IS NOT NULL (orders)
 * </pre>
 */
final class RemoveKeyJoins {
  private RemoveKeyJoins() {}

  /** The join without one such table, or else the same object. The set is what is read above it. */
  static LogicalNode apply(InnerJoin join, Set<Column> needed) {
    for (LogicalNode input : join.inputs()) {
      if (input instanceof Scan parent && !parent.table().primaryKey().isEmpty()) {
        List<Column> key = parent.columnsAt(parent.table().primaryKey()).orElse(null);
        if (key != null
            && parent.columns().stream()
                .allMatch(
                    column ->
                        key.contains(column)
                            || !(needed.contains(column)
                                || join.condition().columns().contains(column)))) {
          Map<Column, Column> references = referencesTo(parent, join);
          if (references.keySet().equals(Set.copyOf(key))) {
            return without(parent, join, references, needed);
          }
        }
      }
    }
    return join;
  }

  /**
   * For each column of the parent's key, the column of a foreign key that the join equates with it.
   */
  private static Map<Column, Column> referencesTo(Scan parent, InnerJoin join) {
    for (LogicalNode input : join.inputs()) {
      if (input != parent
          && (input instanceof Filter ? input.input() : input) instanceof Scan child
          && child.table() instanceof ClusterTable table) {
        for (ForeignKey key :
            keepIf(
                table.foreignKeys(),
                key -> key.referencedTable().equalsIgnoreCase(parent.table().name()))) {
          Map<Column, List<Column>> equal =
              ImpliedFilters.equalColumns(Junction.conjuncts(join.condition()));
          List<Column> from = child.columnsAt(key.columns()).orElse(ImmutableList.of());
          List<Column> to = parent.columnsAt(key.referencedColumns()).orElse(ImmutableList.of());
          Map<Column, Column> references = new LinkedHashMap<>();
          for (int i = 0; i < Math.min(from.size(), to.size()); i++) {
            if (from.get(i).type().equals(to.get(i).type())
                && equal.getOrDefault(from.get(i), List.of()).contains(to.get(i))) {
              references.put(to.get(i), from.get(i));
            }
          }
          if (references.size() == key.columns().size()) {
            return references;
          }
        }
      }
    }
    return new HashMap<>();
  }

  private static LogicalNode without(
      Scan parent, InnerJoin join, Map<Column, Column> references, Set<Column> needed) {
    // What is left of the join's equalities is key = key, which says that the key is not NULL.
    List<Expression> conjuncts = Junction.conjuncts(join.condition().substitute(references));
    LogicalNode rest =
        PushDownFilters.apply(
            SimplifyExpressions.apply(
                InnerJoin.of(keepIf(join.inputs(), input -> input != parent), conjuncts)));
    return Project.of(
        rest,
        mapAll(
            keepIf(references.keySet(), needed::contains),
            key -> new Assignment(key, requireNonNull(references.get(key)))));
  }
}
