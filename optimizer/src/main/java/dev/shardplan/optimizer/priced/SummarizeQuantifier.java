package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.EqualValues;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * Answers a comparison with ANY or ALL from the extreme that decides it, and from whether there is
 * a NULL.
 *
 * <pre>
 * a.x &lt; ANY (b.y)   a.x &lt; max(b.y) OR (count(*) &gt; count(b.y) AND NULL), if b has a row
 * </pre>
 */
final class SummarizeQuantifier {
  private SummarizeQuantifier() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Join join && join.test() instanceof Comparison written)
        || written.isEquality()
        || written.comparator().isNullSafe()
        || !written.isMovable()
        || !join.condition().isMovable()
        || join.right().properties().hasAtMostOneRow()) {
      return node;
    }
    Set<Column> right = join.right().columns();
    Comparison test = written.right().readsAny(right) ? written.mirrored() : written;
    List<Column> keys = keepIf(right, join.condition().columns()::contains);
    if (!test.left().readsAny(right)
        || !test.left().readsOnly(right)
        || test.right().readsAny(right)
        || !test.left().type().isOrdered()
        || !Collections.disjoint(keys, EqualValues.toldApartBy(join.condition()))
        || !Iterables.all(keys, key -> key.type().hasEquality())
        || !SummarizeExists.shrinks(join.right(), keys, context)) {
      return node;
    }
    List<AggregateCall> extremes = SummarizeExists.extremesFor(test);
    AggregateCall rows = AggregateCall.of(Aggregates.COUNT_ROWS, List.of());
    AggregateCall values = AggregateCall.of(Aggregates.COUNT_VALUES, List.of(test.left()));
    LogicalNode summary =
        new Filter(
            new Aggregate(join.right(), keys, concat(extremes, List.of(rows, values))),
            new Comparison(Comparison.Comparator.GT, rows.column(), Literal.of(0)));
    Expression hasNull =
        Junction.and(
            new Comparison(Comparison.Comparator.GT, rows.column(), values.column()),
            Literal.UNKNOWN);
    return new Join(
        join.kind(),
        join.left(),
        summary,
        join.condition(),
        Junction.or(List.of(SummarizeExists.onExtremes(test, extremes), hasNull)),
        join.mark());
  }
}
