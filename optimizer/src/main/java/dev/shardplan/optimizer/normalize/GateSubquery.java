package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Subplans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Keeps a guarded subquery from failing where no row reaches it. What reads the outer row is
 * evaluated only for the rows that do. The rest is computed once for all, so each operator of it
 * that can fail gets its rows through a <em>gate</em>, which is empty unless some row reaches the
 * subquery.
 *
 * <pre>
 * a SINGLE (sum(10 / x) (b)) ON reached
 *   a SINGLE (sum(10 / x) (b SEMI distinct reached (filter reached (a)))) ON reached
 * </pre>
 *
 * <p>The search may join a gate later than a key is evaluated. So a key that can fail becomes a
 * projection, which stays above its gate, or else is tested on each pair.
 */
final class GateSubquery {
  private final Set<Column> outer;
  private final LogicalNode gate;
  private final Predicate<LogicalNode> mayCopy;
  private boolean isUsed;

  private GateSubquery(Set<Column> outer, LogicalNode gate, Predicate<LogicalNode> mayCopy) {
    this.outer = outer;
    this.gate = gate;
    this.mayCopy = mayCopy;
  }

  static boolean appliesTo(LogicalNode node) {
    return GuardedKeys.guardOf(node) != null && Subplans.canFail(((Join) node).right());
  }

  /** The test says of which shared subplans a reader may get a copy of its own. */
  static Join apply(Join join, Predicate<LogicalNode> mayCopy) {
    CteReference reader =
        CteReference.fresh(
            join.left(), "outer", List.of(requireNonNull(GuardedKeys.guardOf(join))));
    GateSubquery rewrite =
        new GateSubquery(
            join.left().columns(),
            Aggregate.distinct(Filter.of(reader, reader.outputs()), reader.outputs()),
            mayCopy);
    LogicalNode right = rewrite.gated(join.right());
    List<Column> columns = join.left().columns().asList();
    return join.with(
        rewrite.isUsed ? new CteReference(join.left(), "outer", columns, columns) : join.left(),
        right,
        join.condition());
  }

  private LogicalNode gated(LogicalNode node) {
    if (!Subplans.canFail(node)) {
      return node;
    }
    if (node instanceof CteReference reader) {
      return mayCopy.test(reader.input()) ? gated(InlineSharedSubplans.copyFor(reader)) : node;
    }
    // A guarded subquery within gets a gate of its own, from its left rows.
    if (appliesTo(node)) {
      return behindGate(node.withInput(gated(node.input())));
    }
    LogicalNode safe = withoutFailingKeys(SimplifyExpressions.apply(node.mapInputs(this::gated)));
    return Subplans.canFailItself(safe) ? behindGate(safe) : safe;
  }

  private LogicalNode behindGate(LogicalNode node) {
    if (!Collections.disjoint(node.freeColumns(), outer)) {
      return node;
    }
    return node instanceof Foreign || node.inputs().size() < 2
        ? node.mapInputs(this::throughGate)
        : node.withInput(throughGate(node.input()));
  }

  private LogicalNode throughGate(LogicalNode rows) {
    if (isBehindGate(rows)) {
      return rows;
    }
    isUsed = true;
    return new Join(
        JoinKind.SEMI,
        rows,
        CteReference.fresh(gate, "gate", gate.columns().asList()),
        Literal.TRUE);
  }

  private boolean isBehindGate(LogicalNode node) {
    if (node instanceof Join join) {
      return (join.right() instanceof CteReference && join.right().input() == gate)
          || (join.kind() != JoinKind.FULL && isBehindGate(join.left()));
    }
    return (node instanceof Filter
            || node instanceof Project
            || (node instanceof Aggregate aggregate && !aggregate.keys().isEmpty()))
        && isBehindGate(node.input());
  }

  private LogicalNode withoutFailingKeys(LogicalNode node) {
    if (!(node instanceof Filter || node instanceof InnerJoin || node instanceof Join)) {
      return node;
    }
    Map<LogicalNode, List<Assignment>> keys = new LinkedHashMap<>();
    mapRelations(
        node,
        relation -> {
          keys.put(relation, new ArrayList<>());
          return relation;
        });
    Set<Column> narrowed = new HashSet<>();
    UnaryOperator<Expression> safe =
        conjunct -> {
          Expression rewritten =
              withoutFailingKey(conjunct, node.expressions().get(0), keys, narrowed);
          if (conjunct.readsAny(node.freeColumns())) {
            narrowed.addAll(conjunct.columns());
          }
          return rewritten;
        };
    return mapRelations(
        node.rebuild(
            node.inputs(),
            Mapping.ofExpressions(
                condition -> Junction.and(mapAll(Junction.conjuncts(condition), safe)))),
        relation -> {
          List<Assignment> own = requireNonNull(keys.get(relation));
          return own.isEmpty() ? relation : behindGate(new Project(relation, own));
        });
  }

  /**
   * A relation whose columns an earlier conjunct has compared with an outer row must not compute a
   * key for all of its rows.
   */
  private Expression withoutFailingKey(
      Expression conjunct,
      Expression condition,
      Map<LogicalNode, List<Assignment>> keys,
      Set<Column> narrowed) {
    if (!conjunct.canFail() || !Predicates.isJoinKey(conjunct, List.of())) {
      return conjunct;
    }
    Map<Expression, LogicalNode> owners = new LinkedHashMap<>();
    for (Expression side :
        keepIf(conjunct.operands(), side -> side.canFail() && !side.readsOnly(outer))) {
      LogicalNode owner =
          Iterables.find(keys.keySet(), relation -> side.readsOnly(relation.columns()), null);
      if (owner == null
          || !Predicates.isJoinKey(conjunct, List.of(owner))
          || !Collections.disjoint(narrowed, owner.columns())) {
        return Predicates.asResidual(conjunct);
      }
      owners.put(side, owner);
    }
    Map<Expression, Column> columns = new HashMap<>();
    owners.forEach(
        (side, owner) -> {
          Assignment key =
              Assignment.of("key", GuardFailingKeys.guarded(side, condition, owner.columns()));
          requireNonNull(keys.get(owner)).add(key);
          columns.put(side, key.column());
        });
    return conjunct.substitute(columns);
  }

  /** The relations that an operator's condition joins are those below its plain inner joins. */
  private static LogicalNode mapRelations(LogicalNode node, UnaryOperator<LogicalNode> change) {
    return node.mapInputs(
        input ->
            input instanceof InnerJoin join && join.condition().isMovable()
                ? mapRelations(input, change)
                : change.apply(input));
  }
}
