package dev.shardplan.optimizer.rewrite;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Window;
import java.util.ArrayList;
import java.util.HashSet;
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
 * average.
 */
final class AnswerByWindow {
  private static final Frame WHOLE_PARTITION =
      new Frame(Frame.Unit.ROWS, Frame.Bound.UNBOUNDED_PRECEDING, Frame.Bound.UNBOUNDED_FOLLOWING);

  private AnswerByWindow() {}

  static LogicalNode apply(LogicalNode node) {
    for (LogicalNode input : node instanceof InnerJoin ? node.inputs() : List.<LogicalNode>of()) {
      LogicalNode below = input instanceof Project ? input.input() : input;
      if (below instanceof Aggregate grouping
          && !grouping.keys().isEmpty()
          && grouping.calls().stream().allMatch(call -> !call.distinct() && call.order().isEmpty())
          && input.expressions().stream().noneMatch(Expression::isVolatile)) {
        LogicalNode rewritten = rewrite((InnerJoin) node, input, grouping);
        if (rewritten != null) {
          return rewritten;
        }
      }
    }
    return node;
  }

  private static @Nullable LogicalNode rewrite(
      InnerJoin join, LogicalNode input, Aggregate grouping) {
    List<LogicalNode> others = new ArrayList<>(keepIf(join.inputs(), other -> other != input));
    List<LogicalNode> twins = new ArrayList<>();
    Set<Column> twinColumns = new HashSet<>();
    for (LogicalNode grouped :
        grouping.input() instanceof InnerJoin inner ? inner.inputs() : grouping.inputs()) {
      LogicalNode twin = Fusion.takeSameShape(grouped, others);
      if (twin == null) {
        return null;
      }
      twins.add(twin);
      twinColumns.addAll(twin.columns());
    }
    List<Expression> conjuncts = Junction.conjuncts(join.condition());
    Fusion fusion =
        Fusion.of(
            InnerJoin.of(twins, keepIf(conjuncts, conjunct -> conjunct.readsOnly(twinColumns))),
            grouping.input());
    if (fusion == null || !fusion.isExact()) {
      return null;
    }
    Mapping toRows = fusion.secondMapping();
    Map<Column, List<Column>> equal = ImpliedFilters.equalColumns(conjuncts);
    if (!grouping.keys().stream()
        .allMatch(key -> equal.getOrDefault(key, List.of()).contains(toRows.column(key)))) {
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
    LogicalNode rows =
        calls.isEmpty()
            ? fusion.node()
            : new Window(fusion.node(), toRows.columns(grouping.keys()), List.of(), calls);
    LogicalNode answered =
        new Project(rows, mapAll(grouping.keys(), key -> new Assignment(key, toRows.column(key))));
    others.add(0, input == grouping ? answered : input.withInputs(List.of(answered)));
    return PushDownFilters.apply(
        InnerJoin.of(others, keepIf(conjuncts, conjunct -> !conjunct.readsOnly(twinColumns))));
  }
}
