package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves a subquery's correlated conjuncts up into its join.
 *
 * <pre>
 * a SEMI (filter b.k = a.k (b))            a SEMI b ON b.k = a.k
 * a SINGLE (count (filter b.k = a.k (b)))  a LEFT (count by b.k (b)) ON b.k = a.k; NULL becomes 0
 * </pre>
 *
 * <p>Whatever a conjunct passes then sees all rows, and not only the correlated ones. So it passes
 * nothing that can fail or vary.
 */
final class PullUpCorrelation {
  private final Set<Column> outer;
  private final List<Expression> pulled = new ArrayList<>();

  private PullUpCorrelation(Set<Column> outer) {
    this.outer = outer;
  }

  /** The join without its dependence, or else the node as it is. */
  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Join join) || !join.isDependent()) {
      return node;
    }
    LogicalNode unnested = new PullUpCorrelation(join.left().columns()).unnest(join);
    return unnested == null ? node : unnested;
  }

  private @Nullable LogicalNode unnest(Join join) {
    LogicalNode right = join.right();
    Expression condition = join.condition();
    Expression test = join.test();
    if (join.kind().keepsRight()
        && condition.equals(Literal.TRUE)
        && right.properties().hasExactlyOneRow()) {
      return unnestOneRow(join.left(), right);
    }
    LogicalNode generated = onLeftRows(join);
    if (generated != null) {
      return generated;
    }
    // Where the right's columns go no further than the join, the join can compute them itself.
    for (;
        !join.kind().keepsRight()
            && right instanceof Project project
            && !Iterables.any(project.expressions(), Expression::isVolatile);
        right = right.input()) {
      condition = condition.substitute(Assignment.asMap(project.assignments()));
      test = test.substitute(Assignment.asMap(project.assignments()));
    }
    LogicalNode independent = pull(right);
    if (independent == null) {
      return null;
    }
    List<Expression> conjuncts = new ArrayList<>(Junction.conjuncts(condition));
    conjuncts.addAll(GuardedKeys.guardOf(join) == null ? 0 : 1, pulled);
    Expression all = Junction.and(conjuncts);
    if (join.kind() != JoinKind.INNER) {
      return new Join(join.kind(), join.left(), independent, all, test, join.mark());
    }
    return new InnerJoin(List.of(join.left(), independent), all);
  }

  /** A lateral table function runs on the left rows, where they are. */
  private static @Nullable LogicalNode onLeftRows(Join join) {
    boolean isOuter = join.kind() == JoinKind.LEFT && join.condition().equals(Literal.TRUE);
    LogicalNode rows =
        isOuter || join.kind() == JoinKind.INNER
            ? generating(join.left(), join.right(), isOuter)
            : null;
    return rows == null ? null : Filter.of(rows, Junction.conjuncts(join.condition()));
  }

  private static @Nullable LogicalNode generating(
      LogicalNode left, LogicalNode right, boolean isOuter) {
    if (right instanceof Generate generate
        && generate.input() instanceof InlineRows one
        && one.columns().isEmpty()
        && one.rows().size() == 1) {
      return new Generate(left, isOuter ? generate.call().asOuter() : generate.call());
    }
    // The projections above an outer call must leave its padding NULL.
    boolean passes =
        isOuter
            ? right instanceof Project
                && Iterables.all(
                    right.expressions(),
                    value ->
                        NullAnalysis.isNull(value, right.input().columns()) && value.isMovable())
            : right instanceof Project || right instanceof Filter || right instanceof Generate;
    LogicalNode input = passes ? generating(left, right.input(), isOuter) : null;
    return input == null ? null : right.withInput(input);
  }

  /**
   * Projections of one row move above the join, where a group that is missing gets its row back.
   */
  private @Nullable LogicalNode unnestOneRow(LogicalNode left, LogicalNode right) {
    if (right instanceof Project) {
      LogicalNode joined = unnestOneRow(left, right.input());
      return joined == null ? null : right.withInputs(List.of(joined));
    }
    if (!isCorrelated(right)) {
      return new InnerJoin(List.of(left, right), Literal.TRUE);
    }
    Aggregate grouped = right instanceof Aggregate aggregate ? pullThrough(aggregate) : null;
    return grouped == null ? null : joinKeepingEmptyGroups(left, grouped, Junction.and(pulled));
  }

  /** A left join with a grouping, in which a missing group has each call's value on no rows. */
  static LogicalNode joinKeepingEmptyGroups(
      LogicalNode left, Aggregate grouped, Expression condition) {
    List<Assignment> defaults = new ArrayList<>();
    List<AggregateCall> calls =
        mapAll(
            grouped.calls(),
            call -> {
              Expression onNoRows = call.function().onNoRows(call.column().type()).orElse(null);
              if (onNoRows == null) {
                return call;
              }
              Column found = call.column().copy();
              defaults.add(
                  new Assignment(
                      call.column(), new Coalesce(found.type(), List.of(found, onNoRows))));
              return call.into(found);
            });
    return Project.of(
        new Join(
            JoinKind.LEFT, left, new Aggregate(grouped.input(), grouped.keys(), calls), condition),
        defaults);
  }

  private boolean isCorrelated(LogicalNode node) {
    return Iterables.any(node.freeColumns(), outer::contains);
  }

  /** The node without its correlated conjuncts, which are added to the pulled ones; or null. */
  private @Nullable LogicalNode pull(LogicalNode node) {
    if (!isCorrelated(node)) {
      return node;
    }
    if (node instanceof Aggregate aggregate) {
      return aggregate.keys().isEmpty() ? null : pullThrough(aggregate);
    }
    if (node instanceof Filter || node instanceof InnerJoin) {
      List<LogicalNode> inputs = new ArrayList<>();
      for (LogicalNode input : node.inputs()) {
        LogicalNode independent = pull(input);
        if (independent == null) {
          return null;
        }
        inputs.add(independent);
      }
      List<Expression> conjuncts =
          Junction.conjuncts(Simplifier.condition(node.expressions().get(0)));
      Predicate<Expression> stays =
          conjunct ->
              !conjunct.readsAny(outer)
                  && (conjunct.isMovable() || Predicates.isJoinKey(conjunct, inputs));
      pulled.addAll(keepIf(conjuncts, stays.negate()));
      return InnerJoin.of(inputs, keepIf(conjuncts, stays));
    }
    boolean passes =
        node instanceof Project
            || (node instanceof Join join
                && join.kind() != JoinKind.FULL
                && join.kind() != JoinKind.SINGLE
                && !isCorrelated(join.right())
                && !GateSubquery.appliesTo(join));
    LogicalNode input = passes && isIndifferent(node) ? pull(node.input()) : null;
    return input == null ? null : node.withInput(input);
  }

  private boolean isIndifferent(LogicalNode node) {
    return Iterables.all(
        node.expressions(), expression -> expression.isMovable() && !expression.readsAny(outer));
  }

  /**
   * Only equalities pass a grouping: each inner column becomes a key, so one group has all its
   * rows.
   */
  private @Nullable Aggregate pullThrough(Aggregate aggregate) {
    int first = pulled.size();
    LogicalNode input =
        isIndifferent(aggregate) && aggregate.hasMovableFunctions()
            ? pull(aggregate.input())
            : null;
    if (input == null) {
      return null;
    }
    List<Column> keys = new ArrayList<>(aggregate.keys());
    for (Expression conjunct : pulled.subList(first, pulled.size())) {
      if (conjunct.isMovable() && conjunct.readsOnly(outer)) {
        continue;
      }
      if (!(conjunct instanceof Comparison equality
          && equality.isEquality()
          && !equality.isVolatile())) {
        return null;
      }
      Comparison oriented = equality.left().readsAny(outer) ? equality.mirrored() : equality;
      if (!(oriented.left() instanceof Column inner
          && input.columns().contains(inner)
          && oriented.right().readsOnly(outer))) {
        return null;
      }
      keys.add(inner);
    }
    return new Aggregate(input, keys, aggregate.calls());
  }
}
