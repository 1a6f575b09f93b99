package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Builds joins: on a condition, on shared names, and with a right side that reads the left. */
final class Joins {
  private Joins() {}

  /** The right relation with columns of its own, should the left hold the same ones. */
  static Relation apartFrom(Relation left, Relation right) {
    JoinRun run = left.run();
    return run == null
        ? apart(left, ImmutableList.of(right)).get(1)
        : apart(left.builder(), right, run::hasLeaf);
  }

  /** The relations, each read through a renaming if it holds columns that an earlier one does. */
  static List<Relation> apart(Relation first, List<Relation> others) {
    List<Relation> all = new ArrayList<>(ImmutableList.of(first));
    Set<LogicalNode> leaves = new HashSet<>(leavesOf(first.node()));
    for (Relation other : others) {
      all.add(apart(first.builder(), other, leaf -> !leaves.add(leaf)));
    }
    return all;
  }

  private static Relation apart(
      PlanBuilder builder, Relation relation, Predicate<LogicalNode> isTaken) {
    Relation own = builder.adopt(relation);
    return keepIf(leavesOf(own.node()), isTaken).isEmpty()
        ? own
        : builder.readUnderItsNames(own, "shared");
  }

  /** The operators that introduce the subplan's columns. */
  static List<LogicalNode> leavesOf(LogicalNode root) {
    List<LogicalNode> leaves = new ArrayList<>(1);
    for (Deque<LogicalNode> open = new ArrayDeque<>(List.of(root)); !open.isEmpty(); ) {
      LogicalNode node = open.pop();
      if (node.inputs().isEmpty() || node instanceof CteReference) {
        leaves.add(node);
      } else {
        open.addAll(node.inputs());
      }
    }
    return leaves;
  }

  /** Builds a right side that may read the left row. */
  static Relation lateral(Relation left, JoinType type, Terms.Subquery right) {
    Relation built = new Binding(left.builder(), left.scope(), "FROM").subquery(right);
    if ((type == JoinType.RIGHT || type == JoinType.FULL) && readsLeft(left.node(), built.node())) {
      throw new InvalidQueryException("the right side of a " + type + " join cannot read the left");
    }
    return built;
  }

  private static boolean readsLeft(LogicalNode left, LogicalNode right) {
    return !(right instanceof Scan)
        && right.freeColumns().stream().anyMatch(column -> left.columns().contains(column));
  }

  static Relation on(Relation left, JoinType type, Relation right, Term condition) {
    Scope both = left.scope().and(right.scope());
    Binding binding = new Binding(left.builder(), both, "a join's condition");
    Expression resolved = condition.resolveCondition(binding);
    if (type == JoinType.INNER
        && binding.steps().list().isEmpty()
        && resolved.isMovable()
        && (right.node() instanceof Scan || right.node().freeColumns().isEmpty())) {
      JoinRun run = left.run();
      return new Relation(
          left.builder(),
          (run == null ? JoinRun.startingAt(left.node()) : run).then(right.node(), resolved),
          both);
    }
    if (type == JoinType.FULL && binding.steps().hasGuards()) {
      return fullAsUnion(left, right, condition);
    }
    LogicalNode node =
        type == JoinType.RIGHT
            ? join(type, right.node(), left.node(), resolved, binding.steps())
            : join(type, left.node(), right.node(), resolved, binding.steps());
    if (type == JoinType.FULL && ((Join) node).isDependent()) {
      return fullAsUnion(left, right, condition);
    }
    return new Relation(left.builder(), node, type.kind().keepsRight() ? both : left.scope());
  }

  /**
   * A subquery that reads both sides can run on neither side of a full join. So that becomes a left
   * join, and the right rows that have no match.
   */
  private static Relation fullAsUnion(Relation left, Relation right, Term condition) {
    Function<Relation, Relation> read = side -> left.builder().readUnderItsNames(side, "shared");
    Relation matched = on(read.apply(left), JoinType.LEFT, read.apply(right), condition);
    Relation unmatched = on(read.apply(right), JoinType.ANTI, read.apply(left), condition);
    List<Assignment> nulls =
        mapAll(
            left.scope().fields(),
            field -> Assignment.of(field.name(), new Literal(null, field.column().type())));
    // Fields that name one column must still do so, or their name would become ambiguous.
    List<Column> columns = columnsOf(matched);
    List<Column> padded = concat(mapAll(nulls, Assignment::column), columnsOf(unmatched));
    Map<Column, Column> outputs = Maps.toMap(columns, Column::copy);
    LogicalNode union =
        SetOperation.unionAll(
            List.of(matched.node(), Project.of(unmatched.node(), nulls)),
            List.of(
                ImmutableList.copyOf(outputs.keySet()),
                mapAll(outputs.keySet(), column -> padded.get(columns.indexOf(column)))),
            ImmutableList.copyOf(outputs.values()));
    return new Relation(
        left.builder(),
        union,
        Scope.of(
            mapAll(
                matched.scope().fields(),
                field -> field.with(requireNonNull(outputs.get(field.column()))))));
  }

  private static List<Column> columnsOf(Relation relation) {
    return mapAll(relation.scope().fields(), Scope.Field::column);
  }

  private static LogicalNode join(
      JoinType type, LogicalNode left, LogicalNode right, Expression condition, Steps steps) {
    if (type == JoinType.INNER) {
      Expression on = steps.list().isEmpty() ? condition : Literal.TRUE;
      LogicalNode joined =
          readsLeft(left, right)
              ? new Join(JoinKind.INNER, left, right, on)
              : InnerJoin.of(ImmutableList.of(left, right), ImmutableList.of(on));
      return steps.list().isEmpty() ? joined : steps.filter(joined, condition);
    }
    // A guarded subquery must see only the pairs that reach it, so the right side makes the pairs.
    if (steps.hasGuards() && !type.kind().hasTest()) {
      return new Join(type.kind(), left, steps.filter(right, condition), Literal.TRUE);
    }
    // A subquery that reads both sides runs on the right, which then reads the left row.
    for (LogicalNode step : steps.list()) {
      if (Collections.disjoint(step.freeColumns(), right.columns())) {
        left = Steps.apply(List.of(step), left);

      } else {
        right = Steps.apply(List.of(step), right);
      }
    }
    return type.kind().hasTest()
        ? new Join(type.kind(), left, right, Literal.TRUE, condition, null)
        : new Join(type.kind(), left, right, condition);
  }

  static Relation exact(
      Relation left,
      JoinKind kind,
      Terms.Subquery subquery,
      Term condition,
      Term test,
      String markName) {
    Relation right = lateral(left, kind == JoinKind.FULL ? JoinType.FULL : JoinType.LEFT, subquery);
    Scope both = left.scope().and(right.scope());
    Binding binding = new Binding(left.builder(), both, "a join's condition");
    Column mark = kind == JoinKind.MARK ? new Column(markName, Type.BOOLEAN) : null;
    Expression on = condition.resolveCondition(binding);
    Expression tested = test.resolveCondition(binding);
    Join join =
        new Join(kind, left.node(), binding.steps().applyTo(right.node()), on, tested, mark);
    Scope own =
        mark == null
            ? left.scope()
            : left.scope().and(Scope.of(ImmutableList.of(new Scope.Field(null, markName, mark))));
    return new Relation(left.builder(), join, kind.keepsRight() ? both : own);
  }

  static List<String> sharedNames(Relation left, Relation right) {
    return mapAll(
        keepIf(left.scope().visible(), field -> right.scope().find(null, field.name()) != null),
        Scope.Field::name);
  }

  /** Joins on equal names; each pair becomes one column, and those come first. */
  static Relation using(Relation left, JoinType type, Relation right, List<String> names) {
    List<Scope.Field> leftKeys = mapAll(names, left.scope()::get);
    List<Scope.Field> rightKeys = mapAll(names, right.scope()::get);
    Expression condition =
        Junction.and(
            IntStream.range(0, names.size())
                .mapToObj(
                    i ->
                        Typing.compare(
                            Comparison.Comparator.EQ,
                            leftKeys.get(i).column(),
                            rightKeys.get(i).column()))
                .toList());
    Relation joined =
        on(
            left,
            type,
            right.withFields(hiding(rightKeys, right.scope())),
            new Term(binding -> condition));
    if (!type.kind().keepsRight()) {
      return joined;
    }
    Binding binding = new Binding(left.builder(), joined.scope(), "USING");
    List<Scope.Field> merged = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String name = leftKeys.get(i).name();
      Expression value = merged(leftKeys.get(i).column(), type, rightKeys.get(i).column());
      merged.add(new Scope.Field(null, name, binding.column(name, value)));
    }
    // A chain of joins on the same names leaves the fields in place, and so takes linear time.
    if (left.scope().startsWith(merged)) {
      return joined;
    }
    List<Scope.Field> fields = concat(merged, hiding(leftKeys, joined.scope()));
    Effort.current().spend(fields.size());
    return new Relation(left.builder(), binding.steps().applyTo(joined.node()), Scope.of(fields));
  }

  private static List<Scope.Field> hiding(List<Scope.Field> keys, Scope scope) {
    Set<Scope.Field> hidden = Set.copyOf(keys);
    return mapAll(
        scope.fields(),
        field ->
            hidden.contains(field)
                ? new Scope.Field(field.qualifier(), field.name(), field.column(), true)
                : field);
  }

  /**
   * A side stands for the merged column only if it has the common type. Otherwise the two are
   * different values, which grouping sets can tell apart.
   */
  private static Expression merged(Expression left, JoinType type, Expression right) {
    Coalesce either = Typing.coalesce(ImmutableList.of(left, right));
    if (type == JoinType.FULL) {
      return either;
    }
    boolean onlyRightFits =
        !left.type().equals(either.type()) && right.type().equals(either.type());
    Expression side =
        type == JoinType.RIGHT || (type == JoinType.INNER && onlyRightFits) ? right : left;
    return side.type().equals(either.type()) ? side : Typing.cast(side, either.type().unlimited());
  }
}
