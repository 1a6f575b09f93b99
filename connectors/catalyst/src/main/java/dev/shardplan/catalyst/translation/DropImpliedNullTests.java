package dev.shardplan.catalyst.translation;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import java.util.List;
import java.util.Set;

/**
 * Takes out the tests for NULL that Spark has inferred from the joins above a scan. They make two
 * readings of one table differ, and so hide that one could serve both.
 */
final class DropImpliedNullTests {
  private final java.util.function.Predicate<Column> isSeldomNull;

  /** A test that drops many rows is worth more where it is. */
  DropImpliedNullTests(java.util.function.Predicate<Column> isSeldomNull) {
    this.isSeldomNull = isSeldomNull;
  }

  /** A row of the node goes no further unless it passes all of the later tests. */
  LogicalNode in(LogicalNode node, List<Expression> later) {
    // A test may keep a NULL away from an expression that would fail on it.
    boolean isMovable = Iterables.all(node.expressions(), Expression::isMovable);
    if (node instanceof Filter filter && isMovable) {
      return node.input() instanceof Scan
          ? Filter.of(
              node.input(),
              keepIf(Junction.conjuncts(filter.condition()), test -> !isImplied(test, later)))
          : node.withInput(in(node.input(), concat(later, List.of(filter.condition()))));
    }
    if (node instanceof InnerJoin join && isMovable) {
      return node.mapInputs(input -> in(input, concat(later, List.of(join.condition()))));
    }
    if (node instanceof Join join
        && isMovable
        && join.kind() != JoinKind.FULL
        && join.kind() != JoinKind.SINGLE) {
      List<Expression> own = List.of(join.condition());
      return node.withInputs(
          List.of(
              in(join.left(), join.kind() == JoinKind.SEMI ? concat(later, own) : later),
              in(join.right(), own)));
    }
    List<Expression> passing =
        !isMovable
            ? List.of()
            : node instanceof Project
                ? later
                : node instanceof Aggregate grouping && grouping.hasMovableFunctions()
                    ? later
                    : List.of();
    return node.mapInputs(input -> in(input, passing));
  }

  /** Only the columns that every operator on the way passes on can be in a later test. */
  private boolean isImplied(Expression test, List<Expression> later) {
    return test instanceof Not not
        && not.operand() instanceof IsNull isNull
        && isNull.operand() instanceof Column column
        && isSeldomNull.test(column)
        && Iterables.any(
            later,
            condition ->
                condition.columns().contains(column)
                    && NullAnalysis.rejectsNulls(condition, Set.of(column)));
  }
}
