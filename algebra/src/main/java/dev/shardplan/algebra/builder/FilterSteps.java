package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.NormalForms;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Subplans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lays out a condition that has {@link Steps}. Plain conjuncts go first, and a subquery that is a
 * conjunct of its own becomes a semi or an anti join. The conjuncts before a guarded step drop
 * their rows before it runs.
 */
final class FilterSteps {
  /** Some steps, and the conjuncts that are tested after them. */
  private record Stage(List<LogicalNode> steps, List<Expression> conjuncts) {
    Stage() {
      this(new ArrayList<>(), new ArrayList<>());
    }
  }

  private final LogicalNode input;
  private final List<Stage> stages = new ArrayList<>(List.of(new Stage()));
  private final Set<Expression> tested = new HashSet<>();
  private final List<Expression> waiting = new ArrayList<>();

  /** The columns of the steps that are still to come. */
  private final Set<Column> missing;

  private FilterSteps(LogicalNode input, Set<Column> produced) {
    this.input = input;
    this.missing = new HashSet<>(produced);
  }

  static LogicalNode apply(Steps steps, LogicalNode input, Expression condition) {
    FilterSteps layout = new FilterSteps(input, steps.produced());
    for (Expression conjunct : Junction.conjuncts(NormalForms.nnf(condition))) {
      if (conjunct.isMovable() && !conjunct.readsAny(steps.produced())) {
        layout.test(conjunct);
      } else {
        layout.waiting.add(conjunct);
      }
    }
    for (Iterator<LogicalNode> rest = steps.list().iterator(); rest.hasNext(); ) {
      LogicalNode step = rest.next();
      if (steps.isGuard(step)) {
        layout.addGuarded(((Project) step).assignments().get(0), rest.next());
      } else {
        layout.add(step);
      }
    }
    layout.waiting.forEach(layout::test);
    return layout.build();
  }

  private Stage last() {
    return stages.get(stages.size() - 1);
  }

  private void test(Expression conjunct) {
    last().conjuncts.add(conjunct);
    tested.add(conjunct);
  }

  private void add(LogicalNode step) {
    if (!last().conjuncts.isEmpty()) {
      stages.add(new Stage());
    }
    last().steps.add(step);
    missing.removeAll(step.columns());
  }

  /**
   * A guard need not repeat what every row has passed by now. If nothing is left of it, it stays
   * only to say that the subquery must not fail where no row has.
   */
  private void addGuarded(Assignment guard, LogicalNode step) {
    while (!waiting.isEmpty() && !waiting.get(0).readsAny(missing)) {
      test(waiting.remove(0));
    }
    List<Expression> left = new ArrayList<>();
    boolean isFiltered = false;
    for (Expression test : Junction.conjuncts(guard.value())) {
      List<Expression> sufficient = conjunctsThatPass(test);
      if (tested.containsAll(sufficient)) {
        isFiltered |= !Iterables.all(sufficient, this::joinsTables);
      } else {
        left.add(test);
      }
    }
    if (left.isEmpty() && !(isFiltered && canFailUnasked(step))) {
      Map<Column, Literal> always = Map.of(guard.column(), Literal.TRUE);
      add(step.rebuild(step.inputs(), Mapping.ofExpressions(value -> value.substitute(always))));
    } else {
      add(new Project(Steps.INPUT, List.of(new Assignment(guard.column(), Junction.and(left)))));
      add(step);
    }
  }

  private static List<Expression> conjunctsThatPass(Expression test) {
    if (!(test instanceof Comparison truth) || truth.isEquality()) {
      return List.of(test);
    }
    return Junction.conjuncts(
        truth.right().equals(Literal.FALSE)
            ? NormalForms.nnf(truth.left())
            : NormalForms.negate(truth.left()));
  }

  /**
   * Such an equality is a part of FROM, whose joins may be made in any order, and guards nothing.
   */
  private boolean joinsTables(Expression conjunct) {
    return conjunct instanceof Comparison equality
        && equality.isEquality()
        && Iterables.all(equality.operands(), input.columns()::contains)
        && keepIf(Joins.leavesOf(input), leaf -> conjunct.readsAny(leaf.columns())).size() == 2;
  }

  /** A scalar subquery's second row, unlike its other errors, is found only by a row that asks. */
  private static boolean canFailUnasked(LogicalNode step) {
    return step instanceof Join join
        && (join.kind() != JoinKind.SINGLE || Subplans.canFail(join.right()));
  }

  private LogicalNode build() {
    Multiset<Column> readers = HashMultiset.create();
    for (Stage stage : stages) {
      stage.steps.forEach(step -> readers.addAll(step.freeColumns()));
      stage.conjuncts.forEach(conjunct -> readers.addAll(conjunct.columns()));
    }
    LogicalNode node = input;
    for (Stage stage : stages) {
      stage.steps.replaceAll(
          step ->
              step instanceof Join join && readers.count(join.mark()) == 1
                  ? asFilteringJoin(join)
                  : step);
      node = Filter.of(Steps.apply(stage.steps, node), stage.conjuncts);
    }
    return node;
  }

  /**
   * A mark join that only one conjunct reads, in that conjunct's place if it just tests the mark.
   */
  private Join asFilteringJoin(Join join) {
    Column mark = requireNonNull(join.mark());
    for (Stage stage : stages) {
      if (stage.conjuncts.remove(mark)) {
        return new Join(
            JoinKind.SEMI, Steps.INPUT, join.right(), Junction.and(join.condition(), join.test()));
      }
      if (stage.conjuncts.remove(new Not(mark))) {
        return new Join(
            join.test().equals(Literal.TRUE) ? JoinKind.ANTI : JoinKind.NULL_AWARE_ANTI,
            Steps.INPUT,
            join.right(),
            join.condition(),
            join.test(),
            null);
      }
    }
    return join;
  }
}
