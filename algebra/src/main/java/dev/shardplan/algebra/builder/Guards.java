package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Project;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * What a row must have passed to reach the term that is being resolved. A subquery becomes a join
 * that runs ahead of its CASE, COALESCE, AND or OR, so one that can fail must be told which rows
 * reach it. It gets a column for that, as the first conjunct of its join.
 */
final class Guards {
  /** What a value must be for the terms after it to be evaluated. */
  enum Passes {
    IF_TRUE,
    UNLESS_TRUE,
    UNLESS_FALSE,
    IF_NULL;

    /** The test is never NULL, so in an AND it guards those after it. */
    Expression on(Expression value) {
      return switch (this) {
        case IF_TRUE -> Comparison.notDistinct(value, Literal.TRUE);
        case UNLESS_TRUE -> new Comparison(Comparison.Comparator.DISTINCT, value, Literal.TRUE);
        case UNLESS_FALSE -> new Comparison(Comparison.Comparator.DISTINCT, value, Literal.FALSE);
        case IF_NULL -> new IsNull(value);
      };
    }
  }

  private record Guard(Expression value, Passes passes) {}

  private final Steps steps;
  private List<Guard> open = new ArrayList<>();

  Guards(Steps steps) {
    this.steps = steps;
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  void push(Expression value, Passes passes) {
    open.add(new Guard(value, passes));
  }

  /** Ends the last guard. Its value must be read from here, as it may have become a column. */
  Expression pop() {
    return open.remove(open.size() - 1).value;
  }

  /** Ends the last guards, and gives their values in the order in which they were pushed. */
  List<Expression> pop(int count) {
    List<Guard> last = open.subList(open.size() - count, open.size());
    List<Expression> values = mapAll(last, Guard::value);
    last.clear();
    return values;
  }

  /** Resolves something that is evaluated on every row, wherever it stands. */
  <T> T suspended(Supplier<T> resolution) {
    List<Guard> around = open;
    open = new ArrayList<>();
    T resolved = resolution.get();
    open = around;
    return resolved;
  }

  /** Whether a row gets this far, for the next step alone to read. */
  Expression reached() {
    return reached(open.size());
  }

  private Expression reached(int depth) {
    List<Expression> tests = new ArrayList<>();
    for (int i = 0; i < depth; i++) {
      Guard guard = open.get(i);
      if (guard.value.isVolatile()) {
        guard = new Guard(column(Term.UNNAMED, guard.value, i), guard.passes);
        open.set(i, guard);
      }
      tests.add(guard.passes.on(guard.value));
    }
    return tests.isEmpty() ? Literal.TRUE : steps.addGuard(Junction.and(tests));
  }

  /** A column that has the value in the rows that get this far, and NULL in the others. */
  Column column(String name, Expression value) {
    return column(name, value, open.size());
  }

  private Column column(String name, Expression value, int depth) {
    Assignment assignment =
        Assignment.of(
            name,
            depth == 0
                ? value
                : new Case(
                    value.type(), List.of(reached(depth), value, new Literal(null, value.type()))));
    steps.add(new Project(Steps.INPUT, ImmutableList.of(assignment)));
    return assignment.column();
  }
}
