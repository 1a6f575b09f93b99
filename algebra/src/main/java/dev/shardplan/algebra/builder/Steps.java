package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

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
    for (LogicalNode step : steps) {
      input = apply(step, input);
    }
    return input;
  }

  /** The step over its real input, merged into that if one operator can do for both. */
  static LogicalNode apply(LogicalNode step, LogicalNode input) {
    if (input instanceof Project below
        && step instanceof Project project
        && isIndependent(step, below)) {
      return new Project(below.input(), concat(below.assignments(), project.assignments()));
    }
    if (input instanceof Window below
        && step instanceof Window window
        && isIndependent(step, below)
        && window.partition().equals(below.partition())
        && window.order().equals(below.order())) {
      return new Window(
          below.input(), below.partition(), below.order(), concat(below.calls(), window.calls()));
    }
    return step.withInputs(
        concat(ImmutableList.of(input), step.inputs().subList(1, step.inputs().size())));
  }

  private static boolean isIndependent(LogicalNode step, LogicalNode below) {
    return step.freeColumns().stream()
        .allMatch(
            column ->
                below.input().columns().contains(column) || !below.columns().contains(column));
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
    List<Expression> above =
        new ArrayList<>(
            keepIf(conjuncts, conjunct -> conjunct.readsAny(produced) || !conjunct.isMovable()));
    LogicalNode node = Filter.of(input, keepIf(conjuncts, conjunct -> !above.contains(conjunct)));
    for (LogicalNode step : steps) {
      node = apply(step instanceof Join join ? asFilteringJoin(join, above) : step, node);
    }
    return Filter.of(node, above);
  }

  private Join asFilteringJoin(Join join, List<Expression> conjuncts) {
    Column mark = join.mark();
    if (mark == null
        || steps.stream().anyMatch(step -> step.freeColumns().contains(mark))
        || keepIf(conjuncts, conjunct -> conjunct.columns().contains(mark)).size() != 1) {
      return join;
    }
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
