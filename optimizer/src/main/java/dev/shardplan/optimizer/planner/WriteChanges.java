package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Write;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A write as a query that gives one row for each change. An update that may move a row, or that
 * cannot name it by a key, becomes a delete and an insert.
 *
 * @param write the operator that applies the changes, as yet to no copy
 */
public record WriteChanges(LogicalPlan query, Sink.Write write) {
  public static WriteChanges of(Write statement, Cluster cluster) {
    ClusterTable table = ScanBinding.own(statement.table(), cluster);
    ImmutableList<Integer> all = ContiguousSet.closedOpen(0, table.columns().size()).asList();
    ImmutableList<Integer> key = table.primaryKey().isEmpty() ? all : table.primaryKey();
    List<Column> values = mapAll(statement.rows().outputs(), LogicalPlan.Output::column);
    boolean isSplit =
        statement.kind() == Write.Kind.UPDATE
            && !Collections.disjoint(
                statement.assigned(),
                concat(key, table.unconfirmedPlacement().orElse(table.placement()).columns()));
    boolean inserts = isSplit || statement.kind() == Write.Kind.INSERT;
    ImmutableList<Integer> shardKey = shardKey(table, key, inserts);
    Map<Integer, Column> row = new TreeMap<>();
    (inserts ? all : concat(key, shardKey))
        .forEach(position -> row.put(position, values.get(position)));

    LogicalNode root = statement.rows().root();
    Expression action = Literal.of(Names.of(statement.kind()));
    List<Assignment> either = new ArrayList<>();
    if (isSplit) {
      Column both = new Column("action", Type.VARCHAR);
      root =
          new InnerJoin(
              List.of(
                  root,
                  new InlineRows(
                      List.of(both),
                      mapAll(
                          List.of(Sink.Write.DELETE, Sink.Write.INSERT),
                          text -> ImmutableList.of(Literal.of(text))))),
              Literal.TRUE);
      action = both;
    }
    for (int i = 0; i < statement.assigned().size(); i++) {
      int position = statement.assigned().get(i);
      Column value = values.get(all.size() + i);
      if (isSplit) {
        Column stored = values.get(position);
        Expression isDelete = Comparison.equal(action, Literal.of(Sink.Write.DELETE));
        either.add(
            new Assignment(
                new Column(stored.name(), stored.type()),
                new Case(stored.type(), List.of(isDelete, stored, value))));
        value = either.get(i).column();
      }
      row.put(position, value);
    }
    Sink.Write write =
        new Sink.Write(table, action, ImmutableMap.copyOf(row), key, shardKey, ImmutableList.of());
    return new WriteChanges(
        new LogicalPlan(
            Project.of(root, either),
            mapAll(
                ImmutableSet.copyOf(Iterables.filter(write.expressions(), Column.class)),
                column -> new LogicalPlan.Output(column.name(), column))),
        write);
  }

  /** New rows of a table that is placed at random are spread by their key. */
  private static ImmutableList<Integer> shardKey(
      ClusterTable table, ImmutableList<Integer> key, boolean inserts) {
    Placement placement = table.placement();
    if (table.shardCount() == 1 || (!inserts && !placement.locatesRows())) {
      return ImmutableList.of();
    }
    if (placement.locatesRows()) {
      return placement.columns();
    }
    if (!placement.columns().isEmpty() || table.unconfirmedPlacement().isPresent()) {
      throw new InvalidQueryException(
          "cannot tell in which shard of "
              + table.name()
              + " a row belongs: "
              + (placement.columns().isEmpty()
                  ? "its placement is not confirmed"
                  : "its function \"" + placement.function() + "\" is not known"));
    }
    return keepIf(key, position -> table.columns().get(position).type().hasEquality());
  }
}
