package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.optimizer.normalize.RemoveKeyJoins;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes the first rows before the joins and windows that keep each row.
 *
 * <pre>
 * top 10 by a.x (a LEFT b)   top 10 by a.x ((top 10 by a.x (a)) LEFT b)
 * </pre>
 *
 * <p>An inner join keeps each row only where a foreign key says so, or where its other input has
 * exactly one.
 */
final class PushDownLimit {
  private final Sort sort;

  private PushDownLimit(Sort sort) {
    this.sort = sort;
  }

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Sort sort)
        || sort.limit() == Sort.NO_LIMIT
        || context
            .estimateOf(sort.input())
            .filter(rows -> rows.rows() > 2.0 * sort.end())
            .isEmpty()) {
      return node;
    }
    LogicalNode input =
        new PushDownLimit(sort).within(sort.input(), List.copyOf(sort.expressions()));
    return input == null ? node : node.withInput(input);
  }

  /** The operator with the limit somewhere below it, or null if it cannot pass. */
  private @Nullable LogicalNode within(LogicalNode node, List<Expression> keys) {
    if (node instanceof Project project) {
      List<Expression> below =
          mapAll(keys, key -> key.substitute(Assignment.asMap(project.assignments())));
      LogicalNode input =
          Iterables.any(below, Expression::isVolatile) ? null : within(node.input(), below);
      return input == null ? null : node.withInput(input);
    }
    if (node instanceof Join join) {
      boolean keepsLeft =
          join.kind() == JoinKind.LEFT
              || join.kind() == JoinKind.SINGLE
              || join.kind() == JoinKind.MARK;
      return keepsLeft && readOnly(keys, join.left())
          ? node.withInput(limited(join.left(), keys))
          : null;
    }
    if (node instanceof Window window) {
      boolean isItsOrder =
          keys.equals(SortKey.columnsOf(window.order()))
              && orderOf(SortKey.columnsOf(window.order())).equals(window.order());
      return window.partition().isEmpty() && LimitGroups.onlyRanks(window) && isItsOrder
          ? node.withInput(limited(node.input(), keys))
          : null;
    }
    if (node instanceof SetOperation union) {
      return within(union, keys);
    }
    return node instanceof InnerJoin join ? within(join, keys) : null;
  }

  private @Nullable LogicalNode within(SetOperation union, List<Expression> keys) {
    List<LogicalNode> inputs = new ArrayList<>();
    for (int i = 0; i < union.inputs().size(); i++) {
      List<Column> own = union.sources().get(i);
      Mapping toBranch =
          Mapping.renaming(
              Maps.toMap(union.outputs(), output -> own.get(union.outputs().indexOf(output))));
      inputs.add(
          Objects.requireNonNullElse(
              within(
                  union.inputs().get(i),
                  mapAll(keys, key -> Typing.asWideAs(key, toBranch.expression(key)))),
              union.inputs().get(i)));
    }
    return inputs.equals(union.inputs()) ? null : union.withInputs(inputs);
  }

  private @Nullable LogicalNode within(InnerJoin join, List<Expression> keys) {
    List<LogicalNode> repeating =
        keepIf(
            join.inputs(),
            input ->
                !input.properties().hasExactlyOneRow()
                    || join.condition().readsAny(input.columns()));
    for (LogicalNode input : keepIf(repeating, candidate -> readOnly(keys, candidate))) {
      LogicalNode others = InnerJoin.of(repeating, Junction.conjuncts(join.condition()));
      // What is left of the join if only this input is read: the input, less its NULL references.
      LogicalNode alone =
          others instanceof InnerJoin lookups
              ? RemoveKeyJoins.apply(lookups, input.columns())
              : others;
      if (Filter.inputOf(alone) == Filter.inputOf(input) && join.condition().isMovable()) {
        LogicalNode first = limited(alone, keys);
        return join.mapInputs(other -> other == input ? first : other);
      }
    }
    return null;
  }

  /** A key that can fail must not be computed for rows that a join would have dropped. */
  private static boolean readOnly(List<Expression> keys, LogicalNode input) {
    return Iterables.all(keys, key -> key.readsOnly(input.columns()) && key.isMovable());
  }

  private LogicalNode limited(LogicalNode node, List<Expression> keys) {
    if (node.properties().rowBounds().most() <= sort.end()) {
      return node;
    }
    LogicalNode lower = within(node, keys);
    if (lower != null) {
      return lower;
    }
    List<Assignment> computed = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (Expression key : keys) {
      if (!(key instanceof Column)) {
        computed.add(Assignment.of("key", key));
      }
      columns.add(
          key instanceof Column column ? column : computed.get(computed.size() - 1).column());
    }
    return new Sort(Project.of(node, computed), orderOf(columns), 0, sort.end());
  }

  private List<SortKey> orderOf(List<Column> columns) {
    return Streams.zip(
            columns.stream(),
            sort.keys().stream(),
            (column, key) -> new SortKey(column, key.descending(), key.nullsFirst()))
        .toList();
  }
}
