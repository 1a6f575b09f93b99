package dev.shardplan.optimizer.rewrite;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;

import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Guarantees;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Carries, instead of hashing, the grouping keys that the others determine.
 *
 * <pre>
 * sum(x) by c.id, c.name   sum(x), name := any_value(c.name) by c.id
 * </pre>
 *
 * <p>It is priced, because a key that goes may be the one that the rows are partitioned on.
 */
final class ReduceGroupingKeys {
  private final List<LogicalNode> inputs = new ArrayList<>();
  private final List<Expression> conjuncts = new ArrayList<>();

  private ReduceGroupingKeys() {}

  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Aggregate aggregate) || aggregate.keys().size() < 2) {
      return node;
    }
    ReduceGroupingKeys dependencies = new ReduceGroupingKeys();
    dependencies.collect(node.input());
    Map<Column, List<Column>> equal = ImpliedFilters.equalColumns(dependencies.conjuncts);
    List<Column> keys = new ArrayList<>(aggregate.keys());
    List<AggregateCall> carried = new ArrayList<>();

    for (Column key : aggregate.keys().reverse()) {
      List<Column> others = keepIf(keys, other -> other != key);
      if (!others.isEmpty() && dependencies.determinedBy(others, equal).contains(key)) {
        keys.remove(key);
        carried.add(0, AggregateCall.of(Aggregates.ANY_VALUE, List.of(key)).into(key));
      }
    }
    return carried.isEmpty()
        ? node
        : new Aggregate(node.input(), keys, concat(carried, aggregate.calls()));
  }

  /** Takes the relations and equalities that hold on every row. A padded side is left out. */
  private void collect(LogicalNode node) {
    if (node instanceof Filter || node instanceof InnerJoin) {
      conjuncts.addAll(Junction.conjuncts(node.expressions().get(0)));
      node.inputs().forEach(this::collect);
    } else if (node instanceof Project
        || (node instanceof Join join && join.kind() != JoinKind.FULL)) {
      collect(node.input());
    } else {
      inputs.add(node);
    }
  }

  private Set<Column> determinedBy(List<Column> keys, Map<Column, List<Column>> equal) {
    Set<Column> fixed = withEqual(keys, equal);
    List<LogicalNode> open = new ArrayList<>(inputs);
    for (int i = 0; i < open.size(); i++) {
      if (Guarantees.isUnique(open.get(i), fixed)) {
        fixed.addAll(withEqual(open.remove(i).columns(), equal));
        i = -1;
      }
    }
    return fixed;
  }

  private static Set<Column> withEqual(
      Collection<Column> columns, Map<Column, List<Column>> equal) {
    Set<Column> all = new HashSet<>(columns);
    columns.forEach(column -> all.addAll(equal.getOrDefault(column, List.of())));
    return all;
  }
}
