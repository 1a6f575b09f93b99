package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.EqualValues;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.normalize.PushDownFilters;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Answers a grouping of rows that the query reads anyway by a window over those rows (Zuzarte and
 * others, "WinMagic", 2003).
 *
 * <pre>
 * t JOIN (m := avg(x) by k (t)) ON k = k   window m := avg(x) by k (t)
 * </pre>
 *
 * <p>Both must read the very same rows: a filter on the first {@code t} alone would change the
 * average. But a small table whose key is joined to {@code k} keeps or drops whole partitions, so
 * it is joined before the window.
 */
final class AnswerByWindow {
  private static final Frame WHOLE_PARTITION =
      new Frame(Frame.Unit.ROWS, Frame.Bound.UNBOUNDED_PRECEDING, Frame.Bound.UNBOUNDED_FOLLOWING);

  /** A table that keeps more of the partitions would only make the sorted rows wider. */
  private static final double MOST_PARTITIONS_KEPT = 0.5;

  private AnswerByWindow() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    for (LogicalNode input : node instanceof InnerJoin ? node.inputs() : List.<LogicalNode>of()) {
      LogicalNode below = Project.inputOf(input);
      if (below instanceof Aggregate grouping
          && !grouping.keys().isEmpty()
          && Iterables.all(
              grouping.calls(),
              call ->
                  !call.distinct()
                      && call.order().isEmpty()
                      && (call.function().handle().isEmpty()
                          || call.function().has(AggregateFunction.Trait.RUNS_OVER_WINDOWS)))
          && !Iterables.any(input.expressions(), Expression::isVolatile)) {
        LogicalNode rewritten = rewrite((InnerJoin) node, input, grouping, context);
        if (rewritten != null) {
          return rewritten;
        }
      }
    }
    return node;
  }

  private static @Nullable LogicalNode rewrite(
      InnerJoin join, LogicalNode input, Aggregate grouping, RuleContext context) {
    // A group has one key, where each row of a partition would show its own.
    if (Iterables.any(
        Iterables.concat(
            context.neededOf(join),
            join.expressions(),
            input == grouping ? List.of() : input.expressions()),
        read -> !Collections.disjoint(grouping.keys(), EqualValues.shownBy(read)))) {
      return null;
    }
    List<LogicalNode> others = new ArrayList<>(keepIf(join.inputs(), other -> other != input));
    List<LogicalNode> twins = new ArrayList<>();
    Set<Column> twinColumns = new HashSet<>();
    for (LogicalNode grouped :
        grouping.input() instanceof InnerJoin inner ? inner.inputs() : grouping.inputs()) {
      LogicalNode twin = CommonSubplan.takeSameShape(grouped, others);
      if (twin == null) {
        return null;
      }
      twins.add(twin);
      twinColumns.addAll(twin.columns());
    }
    List<Expression> conjuncts = Junction.conjuncts(join.condition());
    CommonSubplan common =
        CommonSubplan.of(
            InnerJoin.of(twins, keepIf(conjuncts, conjunct -> conjunct.readsOnly(twinColumns))),
            grouping.input());
    if (common == null || !common.isExact()) {
      return null;
    }
    Mapping toRows = common.secondMapping();
    EquivalenceClasses<Column> equal = join.properties().equalColumns();
    if (!Iterables.all(grouping.keys(), key -> equal.classOf(key).contains(toRows.column(key)))) {
      return null;
    }
    List<WindowCall> calls =
        mapAll(
            grouping.calls(),
            call ->
                new WindowCall(
                    call.column(),
                    call.function(),
                    toRows.expressions(call.arguments()),
                    toRows.expression(call.filter()),
                    WHOLE_PARTITION));
    List<Column> partition = toRows.columns(grouping.keys());
    List<Expression> later =
        new ArrayList<>(keepIf(conjuncts, conjunct -> !conjunct.readsOnly(twinColumns)));
    LogicalNode kept = common.node();
    for (LogicalNode other : List.copyOf(others)) {
      Map<Column, Column> links = links(other, partition, equal);
      if (!links.isEmpty()
          && rowsOf(other, context) < rowsOf(grouping, context) * MOST_PARTITIONS_KEPT
          && other.properties().isKey(links.keySet())) {
        others.remove(other);
        kept =
            InnerJoin.of(
                List.of(kept, other),
                mapAll(links.entrySet(), link -> Comparison.equal(link.getValue(), link.getKey())));
        later.removeIf(
            conjunct -> {
              List<Column> ends =
                  mapAll(
                      EquivalenceClasses.equatedBy(conjunct),
                      end ->
                          grouping.keys().contains(end)
                              ? toRows.column(end)
                              : links.getOrDefault(end, end));
              return !ends.isEmpty() && ends.get(0) == ends.get(1);
            });
      }
    }
    LogicalNode rows = calls.isEmpty() ? kept : new Window(kept, partition, List.of(), calls);
    LogicalNode answered =
        new Project(rows, mapAll(grouping.keys(), key -> new Assignment(key, toRows.column(key))));
    others.add(0, input == grouping ? answered : input.withInputs(List.of(answered)));
    return PushDownFilters.apply(InnerJoin.of(others, later));
  }

  private static double rowsOf(LogicalNode node, RuleContext context) {
    return context.estimateOf(node).map(RelationEstimate::rows).orElse(Double.POSITIVE_INFINITY);
  }

  /** For each of the node's columns that equals a key of the partition, that key. */
  private static Map<Column, Column> links(
      LogicalNode node, List<Column> partition, EquivalenceClasses<Column> equal) {
    Map<Column, Column> links = new LinkedHashMap<>();
    for (Column key : partition) {
      keepIf(equal.classOf(key), node.columns()::contains)
          .forEach(column -> links.put(column, key));
    }
    return links;
  }
}
