package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.NormalForms;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The operators that must run before some terms can be evaluated: a join for each subquery, a
 * window for each window function, a projection for each value that must be a column. Each is kept
 * over a placeholder until the real input is known.
 */
final class Steps {
  /** Stands for the first input of a step. */
  static final LogicalNode INPUT = InlineRows.oneRow();

  private final List<LogicalNode> steps = new ArrayList<>();
  private final Set<Column> produced = new HashSet<>();

  void add(LogicalNode step) {
    steps.add(step);
    produced.addAll(step.columns());
  }

  List<LogicalNode> list() {
    return steps;
  }

  void replaceAll(UnaryOperator<LogicalNode> change) {
    steps.replaceAll(change);
  }

  /** The columns that the steps add. */
  Set<Column> produced() {
    return produced;
  }

  LogicalNode applyTo(LogicalNode input) {
    return apply(steps, input);
  }

  /** The steps over their real input. Neighbours that one operator can do are merged. */
  static LogicalNode apply(List<LogicalNode> steps, LogicalNode input) {
    for (int next = 0; next < steps.size(); ) {
      List<LogicalNode> rest = steps.subList(next, steps.size());
      int mergeable = mergeable(rest, input);
      input = mergeable > 0 ? merged(input, rest.subList(0, mergeable)) : over(input, rest.get(0));
      next += Math.max(1, mergeable);
    }
    return input;
  }

  private static LogicalNode over(LogicalNode input, LogicalNode step) {
    return step.withInputs(
        concat(ImmutableList.of(input), step.inputs().subList(1, step.inputs().size())));
  }

  /**
   * How many of the first steps are of the operator's kind, and read nothing that it or they
   * compute.
   */
  private static int mergeable(List<LogicalNode> steps, LogicalNode below) {
    if (!isAlike(steps.get(0), below)) {
      return 0;
    }
    Set<Column> computed = new HashSet<>(over(INPUT, below).columns());
    int count = 0;
    while (count < steps.size()
        && isAlike(steps.get(count), below)
        && Collections.disjoint(computed, steps.get(count).freeColumns())) {
      computed.addAll(steps.get(count++).columns());
    }
    return count;
  }

  private static boolean isAlike(LogicalNode step, LogicalNode below) {
    return (step instanceof Project && below instanceof Project)
        || (step instanceof Window window
            && below instanceof Window other
            && window.partition().equals(other.partition())
            && window.order().equals(other.order()));
  }

  private static LogicalNode merged(LogicalNode below, List<LogicalNode> steps) {
    Stream<LogicalNode> all = Stream.concat(Stream.of(below), steps.stream());
    return below instanceof Window window
        ? new Window(
            below.input(),
            window.partition(),
            window.order(),
            all.flatMap(step -> ((Window) step).calls().stream()).toList())
        : new Project(
            below.input(), all.flatMap(step -> ((Project) step).assignments().stream()).toList());
  }

  /**
   * The input under a condition that reads these steps' columns. Plain conjuncts go first, and a
   * subquery that is a conjunct of its own becomes a semi or an anti join.
   */
  LogicalNode filter(LogicalNode input, Expression condition) {
    if (steps.isEmpty()) {
      return Filter.of(input, ImmutableList.of(condition));
    }
    List<Expression> conjuncts = Junction.conjuncts(NormalForms.nnf(condition));
    Predicate<Expression> waits = conjunct -> conjunct.readsAny(produced) || !conjunct.isMovable();
    List<Expression> above = new ArrayList<>(keepIf(conjuncts, waits));
    Multiset<Column> readers = HashMultiset.create();
    steps.forEach(step -> readers.addAll(step.freeColumns()));
    above.forEach(conjunct -> readers.addAll(conjunct.columns()));
    List<LogicalNode> filtering =
        mapAll(
            steps,
            step ->
                step instanceof Join join && readers.count(join.mark()) == 1
                    ? asFilteringJoin(join, above)
                    : step);
    return Filter.of(apply(filtering, Filter.of(input, keepIf(conjuncts, waits.negate()))), above);
  }

  /**
   * A mark join that only one conjunct reads, in that conjunct's place if it just tests the mark.
   */
  private static Join asFilteringJoin(Join join, List<Expression> conjuncts) {
    Column mark = requireNonNull(join.mark());
    if (conjuncts.remove(mark)) {
      return new Join(
          JoinKind.SEMI, INPUT, join.right(), Junction.and(join.condition(), join.test()));
    }
    if (conjuncts.remove(new Not(mark))) {
      return new Join(
          join.test().equals(Literal.TRUE) ? JoinKind.ANTI : JoinKind.NULL_AWARE_ANTI,
          INPUT,
          join.right(),
          join.condition(),
          join.test(),
          null);
    }
    return join;
  }
}
