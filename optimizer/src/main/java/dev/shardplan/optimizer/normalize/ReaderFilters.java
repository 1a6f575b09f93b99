package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps out of a temp the rows that none of its readers wants. */
final class ReaderFilters {
  /** For each shared subplan, what each of its readers asks of its rows. */
  private final SetMultimap<LogicalNode, Expression> wanted = LinkedHashMultimap.create();

  /** Takes note of the readers in a stage, whose filters have been pushed down to them. */
  void addReadersIn(LogicalNode node) {
    if (node instanceof CteReference reader) {
      wanted.put(reader.input(), Literal.TRUE);
    } else if (node instanceof Filter filter && node.input() instanceof CteReference reader) {
      Map<Column, Column> sources =
          Maps.toMap(
              reader.outputs(), output -> reader.sources().get(reader.outputs().indexOf(output)));
      wanted.put(
          reader.input(),
          ImpliedFilters.on(filter.condition(), reader.columns()).substitute(sources));
    } else {
      node.inputs().forEach(this::addReadersIn);
    }
  }

  /**
   * The stage, once all its readers are known, under a test of each column that they all test. One
   * column's test can be pushed further down than one of several.
   */
  LogicalNode filtered(LogicalNode stage) {
    Set<Expression> conditions = wanted.get(stage);
    if (conditions.isEmpty() || conditions.contains(Literal.TRUE)) {
      return stage;
    }
    Expression any = Junction.or(List.copyOf(conditions));
    return Filter.of(
        stage,
        Junction.conjuncts(
            Junction.and(mapAll(any.columns(), column -> ImpliedFilters.on(any, Set.of(column))))));
  }
}
