package dev.shardplan.optimizer.rewrite;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.EqualValues;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Moves each conjunct as far down as it can go, and adds those that equalities and ORs imply.
 *
 * <p>Only a movable conjunct travels. One that can fail or vary stays above the joins that it was
 * written above, unless it is a key of theirs.
 */
final class PushDownFilters {
  /**
   * Among more equal columns than this, only so many bounds spread, or their copies would be
   * quadratic.
   */
  private static final int MOST_SPREAD = 16;

  /**
   * A conjunct can double with each projection that it passes, so past these it passes only
   * renamings.
   */
  private static final int LARGEST_GROWING = 10_000;

  private static final int DEEPEST_GROWING = Limits.EXPRESSION_DEPTH.most() / 2;

  private PushDownFilters() {}

  static LogicalNode apply(LogicalNode root) {
    return push(root, List.of());
  }

  /** The node under the movable conjuncts. */
  private static LogicalNode push(LogicalNode node, List<Expression> conjuncts) {
    if (conjuncts.contains(Literal.FALSE)) {
      return InlineRows.empty(node.columns());
    }
    if (node instanceof Rename || node.inputs().isEmpty()) {
      return Filter.of(node, conjuncts.size() > 1 ? new LinkedHashSet<>(conjuncts) : conjuncts);
    }
    if (node instanceof Filter filter) {
      return filter(filter, conjuncts);
    }
    if (node instanceof InnerJoin join) {
      return innerJoin(join, conjuncts);
    }
    if (node instanceof Join join) {
      return join(join, conjuncts);
    }
    if (node instanceof SetOperation union) {
      return union(union, conjuncts);
    }
    if (node instanceof Project project) {
      return project(project, conjuncts);
    }
    // A conjunct on the keys keeps or drops a whole group or partition, unless it tells equal keys
    // apart. None passes a limit.
    Set<Column> passing =
        node instanceof Aggregate aggregate
            ? ImmutableSet.copyOf(aggregate.keys())
            : node instanceof Window window
                ? ImmutableSet.copyOf(window.partition())
                : ((Sort) node).dropsRows() ? ImmutableSet.of() : node.columns();
    Predicate<Expression> passes =
        conjunct ->
            !passing.isEmpty()
                && conjunct.readsOnly(passing)
                && (node instanceof Sort || EqualValues.toldApartBy(conjunct).isEmpty());
    return Filter.of(
        node.withInputs(List.of(push(node.input(), keepIf(conjuncts, passes)))),
        keepIf(conjuncts, passes.negate()));
  }

  private static LogicalNode filter(Filter filter, List<Expression> conjuncts) {
    if (filter.input() instanceof InnerJoin join && join.condition().isMovable()) {
      return innerJoin(
          new InnerJoin(join.inputs(), Junction.and(join.condition(), filter.condition())),
          conjuncts);
    }
    List<Expression> own = Junction.conjuncts(filter.condition());
    if (filter.input() instanceof Join) {
      own = mapAll(own, PushDownFilters::movableIfPossible);
    }
    return Filter.of(
        push(filter.input(), concat(keepIf(own, Expression::isMovable), conjuncts)),
        keepIf(own, conjunct -> !conjunct.isMovable()));
  }

  private static Expression movableIfPossible(Expression conjunct) {
    Expression widened = ImpliedFilters.withoutOverflow(conjunct);
    return widened.isMovable() ? widened : conjunct;
  }

  private static LogicalNode project(Project project, List<Expression> conjuncts) {
    Map<Column, Expression> values =
        Assignment.asMap(
            keepIf(
                project.assignments(),
                assignment -> assignment.value().size() <= LiftProjections.LARGEST_SUBSTITUTED));
    List<Expression> below = new ArrayList<>();
    List<Expression> above = new ArrayList<>();
    for (Expression conjunct : conjuncts) {
      boolean mayGrow = conjunct.size() <= LARGEST_GROWING && conjunct.depth() <= DEEPEST_GROWING;
      Expression substituted =
          conjunct.substitute(
              mayGrow ? values : Maps.filterValues(values, value -> value.size() == 1));
      if (substituted.isMovable() && substituted.readsOnly(project.input().columns())) {
        below.addAll(
            Junction.conjuncts(
                substituted == conjunct ? conjunct : Simplifier.condition(substituted)));
      } else {
        above.add(conjunct);
      }
    }
    return Filter.of(project.withInputs(List.of(push(project.input(), below))), above);
  }

  private static LogicalNode union(SetOperation union, List<Expression> conjuncts) {
    List<LogicalNode> inputs = new ArrayList<>();
    for (List<Column> sources : union.sources()) {
      Map<Column, Column> own = new HashMap<>();
      for (int i = 0; i < sources.size() && !conjuncts.isEmpty(); i++) {
        own.put(union.outputs().get(i), sources.get(i));
      }
      inputs.add(
          push(
              union.inputs().get(inputs.size()),
              mapAll(conjuncts, conjunct -> conjunct.substitute(own))));
    }
    return union.withInputs(inputs);
  }

  private static LogicalNode innerJoin(InnerJoin join, List<Expression> incoming) {
    List<LogicalNode> inputs = new ArrayList<>();
    List<Expression> written = new ArrayList<>();
    join.inputs().forEach(input -> flatten(input, inputs, written));
    List<Expression> pinned = new ArrayList<>();
    for (Expression conjunct : Junction.conjuncts(join.condition())) {
      Expression usable =
          conjunct.isMovable() || Predicates.isJoinKey(conjunct, inputs)
              ? conjunct
              : movableIfPossible(conjunct);
      (usable.isMovable() || Predicates.isJoinKey(usable, inputs) ? written : pinned).add(usable);
    }
    Set<Expression> conjuncts = new LinkedHashSet<>(concat(written, incoming));
    if (conjuncts.contains(Literal.FALSE)) {
      return InlineRows.empty(join.columns());
    }
    Map<Column, Integer> owners = new HashMap<>();
    for (int i = 0; i < inputs.size(); i++) {
      for (Column column : inputs.get(i).columns()) {
        owners.put(column, i);
      }
    }
    infer(conjuncts, inputs, owners);

    List<List<Expression>> pushed = mapAll(inputs, input -> new ArrayList<>());
    List<Expression> kept = new ArrayList<>();
    for (Expression conjunct : conjuncts) {
      BitSet read = new BitSet();
      conjunct.forEachColumn(column -> read.set(requireNonNull(owners.get(column))));
      (read.cardinality() > 1 ? kept : pushed.get(Math.max(0, read.nextSetBit(0)))).add(conjunct);
    }
    for (Expression conjunct : keepIf(concat(kept, pinned), Junction.class::isInstance)) {
      conjunct.columns().stream()
          .map(owners::get)
          .distinct()
          .forEach(
              i ->
                  pushed
                      .get(i)
                      .addAll(
                          Junction.conjuncts(
                              ImpliedFilters.on(conjunct, inputs.get(i).columns()))));
    }
    for (int i = 0; i < inputs.size(); i++) {
      inputs.set(i, push(inputs.get(i), pushed.get(i)));
    }
    return Filter.of(new InnerJoin(inputs, Junction.and(kept)), pinned);
  }

  private static void flatten(
      LogicalNode node, List<LogicalNode> inputs, List<Expression> conjuncts) {
    List<Expression> own =
        node instanceof Filter || node instanceof InnerJoin
            ? Junction.conjuncts(node.expressions().get(0))
            : null;
    if (own != null
        && Iterables.all(
            own,
            conjunct -> conjunct.isMovable() || Predicates.isJoinKey(conjunct, node.inputs()))) {
      node.inputs().forEach(input -> flatten(input, inputs, conjuncts));
      conjuncts.addAll(own);
    } else {
      inputs.add(node);
    }
  }

  /**
   * Gives a bound on one column to all that equal it, and an input the equalities among its own.
   */
  private static void infer(
      Set<Expression> conjuncts, List<LogicalNode> inputs, Map<Column, Integer> owners) {
    Map<Column, List<Column>> classes = ImpliedFilters.equalColumns(conjuncts);
    List<Expression> bounds = new ArrayList<>(keepIf(conjuncts, ImpliedFilters::isBound));
    inputs.forEach(input -> ImpliedFilters.addBounds(input, bounds));
    SetMultimap<Column, Expression> spread = HashMultimap.create();
    for (Expression bound : bounds) {
      Column column = ImpliedFilters.boundColumn(bound);
      List<Column> equal = classes.getOrDefault(column, List.of());
      if (equal.size() <= MOST_SPREAD
          || (spread.get(equal.get(0)).size() < MOST_SPREAD
              && spread.put(equal.get(0), ImpliedFilters.moved(bound, equal.get(0))))) {
        for (Column other : equal) {
          if (other != column) {
            conjuncts.add(ImpliedFilters.moved(bound, other));
          }
        }
      }
    }
    List<List<Column>> restated = new ArrayList<>();
    classes.forEach(
        (column, equal) -> {
          if (column == equal.get(0)
              && ImmutableSet.copyOf(mapAll(equal, owners::get)).size() < equal.size()) {
            restated.add(equal);
          }
        });
    if (!restated.isEmpty()) {
      Set<Column> columns = ImmutableSet.copyOf(Iterables.concat(restated));
      conjuncts.removeIf(
          conjunct -> !Collections.disjoint(columns, ImpliedFilters.equatedColumns(conjunct)));
    }
    for (List<Column> equal : restated) {
      Column column = equal.get(0);
      Map<Integer, Column> firstOfInput =
          new HashMap<>(Map.of(requireNonNull(owners.get(column)), column));
      for (Column other : equal.subList(1, equal.size())) {
        conjuncts.add(
            Comparison.equal(
                Objects.requireNonNullElse(
                    firstOfInput.putIfAbsent(owners.get(other), other), column),
                other));
      }
    }
  }

  /**
   *
   *
   * <pre>
   *                       a filter above goes      the join's condition goes
   * FULL                  nowhere                  nowhere
   * SEMI                  to the left              to either side
   * the other kinds       to the left              to the right
   * </pre>
   */
  private static LogicalNode join(Join join, List<Expression> incoming) {
    if (join.kind() == JoinKind.FULL) {
      return Filter.of(join.mapInputs(PushDownFilters::apply), incoming);
    }
    Set<Column> leftColumns = join.left().columns();
    Set<Column> rightColumns = join.right().columns();
    List<Expression> toLeft = new ArrayList<>();
    List<Expression> above = keepIf(incoming, conjunct -> !conjunct.readsOnly(leftColumns));
    incoming.forEach(
        conjunct -> toLeft.addAll(Junction.conjuncts(ImpliedFilters.on(conjunct, leftColumns))));
    List<Expression> toRight =
        new ArrayList<>(Junction.conjuncts(ImpliedFilters.on(join.condition(), rightColumns)));
    if (join.kind() == JoinKind.SEMI) {
      toLeft.addAll(Junction.conjuncts(ImpliedFilters.on(join.condition(), leftColumns)));
    }
    Set<Expression> pushed =
        new HashSet<>(join.kind() == JoinKind.SEMI ? concat(toLeft, toRight) : toRight);
    List<Expression> kept =
        keepIf(Junction.conjuncts(join.condition()), conjunct -> !pushed.contains(conjunct));
    LogicalNode left = push(join.left(), toLeft);
    List<Expression> bounds = new ArrayList<>();
    ImpliedFilters.addBounds(left, bounds);
    Map<Column, List<Column>> classes = ImpliedFilters.equalColumns(kept);
    for (Expression bound : bounds) {
      toRight.addAll(
          mapAll(
              keepIf(
                  classes.getOrDefault(ImpliedFilters.boundColumn(bound), List.of()),
                  rightColumns::contains),
              equal -> ImpliedFilters.moved(bound, equal)));
    }
    return Filter.of(join.with(left, push(join.right(), toRight), Junction.and(kept)), above);
  }
}
