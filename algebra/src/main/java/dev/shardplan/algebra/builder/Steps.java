package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
  private final Set<Column> guards = new HashSet<>();

  void add(LogicalNode step) {
    steps.add(step);
    produced.addAll(step.columns());
  }

  /** A call that is written twice is one. Another must take its rows from the one before. */
  Column addGenerate(TableCall call) {
    Column known = findGenerated(call);
    if (known != null) {
      return known;
    }
    LogicalNode last = Iterables.find(Lists.reverse(steps), Generate.class::isInstance, null);
    Generate generate = new Generate(INPUT, call);
    if (last != null && Collections.disjoint(generate.freeColumns(), last.columns())) {
      throw new UnsupportedQueryException(
          "more than one table function in a select list (write unnest(a, b) in FROM)");
    }
    add(generate);
    return call.value();
  }

  @Nullable Column findGenerated(TableCall call) {
    for (Generate step : Iterables.filter(steps, Generate.class)) {
      if (step.call().function() == call.function()
          && step.expressions().equals(call.arguments())
          && !step.isVolatile()) {
        return step.call().value();
      }
    }
    return null;
  }

  /** A window sees the rows before a table function repeats them. */
  private ImmutableList<LogicalNode> withWindowsFirst() {
    int first = Iterables.indexOf(steps, Generate.class::isInstance);
    if (first < 0) {
      return ImmutableList.copyOf(steps);
    }
    int lastWindow =
        steps.size() - 1 - Iterables.indexOf(Lists.reverse(steps), Window.class::isInstance);
    List<LogicalNode> before = new ArrayList<>();
    List<LogicalNode> after = new ArrayList<>();
    Set<Column> generated = new HashSet<>();
    for (int i = 0; i < steps.size(); i++) {
      LogicalNode step = steps.get(i);
      boolean isLater =
          step instanceof Generate
              || !Collections.disjoint(step.freeColumns(), generated)
              || (i > first && (i > lastWindow || lastWindow == steps.size()));
      if (isLater && step instanceof Window) {
        throw new InvalidQueryException("a window cannot read a table function of its select list");
      }
      (isLater ? after : before).add(step);
      generated.addAll(isLater ? step.columns() : Set.of());
    }
    return concat(before, after);
  }

  /** Adds a column that tells the next step which rows reach it. */
  Column addGuard(Expression test) {
    Assignment reached = Assignment.of("reached", test);
    add(new Project(INPUT, ImmutableList.of(reached)));
    guards.add(reached.column());
    return reached.column();
  }

  boolean hasGuards() {
    return !guards.isEmpty();
  }

  boolean isGuard(LogicalNode step) {
    return step instanceof Project project
        && guards.contains(project.assignments().get(0).column());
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
    return apply(withWindowsFirst(), input);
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

  /** The input under a condition that reads these steps' columns. */
  LogicalNode filter(LogicalNode input, Expression condition) {
    return steps.isEmpty()
        ? Filter.of(input, ImmutableList.of(condition))
        : FilterSteps.apply(this, input, condition);
  }
}
