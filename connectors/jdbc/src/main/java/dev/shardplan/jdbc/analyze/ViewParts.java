package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Sort;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Tells whether the rows that each shard has stored for a view are, together, those that it would
 * give on all shards at once. A join may miss partners in other shards, and a HAVING may drop the
 * part of a group that would pass as a whole, and the stored rows show neither.
 */
final class ViewParts {
  private ViewParts() {}

  static boolean addUp(LogicalPlan view, TableParts stored) {
    LogicalNode top = view.root();
    while (keepsEachRow(top)) {
      top = top.inputs().get(0);
    }
    return top instanceof Aggregate
        ? selectsFromOneTable(top.inputs().get(0)) && hasEachGroupInOneShard(view, stored)
        : selectsFromOneTable(top);
  }

  private static boolean keepsEachRow(LogicalNode node) {
    return node instanceof Project
        || node instanceof CteReference
        || (node instanceof Sort sort && !sort.dropsRows());
  }

  private static boolean selectsFromOneTable(LogicalNode node) {
    return node instanceof Scan
        || ((keepsEachRow(node) || node instanceof Filter)
            && selectsFromOneTable(node.inputs().get(0)));
  }

  private static boolean hasEachGroupInOneShard(LogicalPlan view, TableParts stored) {
    List<Column> outputs = mapAll(view.outputs(), LogicalPlan.Output::column);
    List<Column> key = new ArrayList<>(outputs);
    for (Column column : outputs) {
      if (view.root().properties().isKey(Set.copyOf(keepIf(key, other -> other != column)))) {
        key.remove(column);
      }
    }
    if (key.isEmpty()
        || !view.root().properties().isKey(Set.copyOf(key))
        || stored.table.columns().size() != outputs.size()) {
      return false;
    }
    try (KeyCopy groups = KeyCopy.of(stored, mapAll(key, outputs::indexOf))) {
      return groups.scattered().isEmpty();
    }
  }
}
