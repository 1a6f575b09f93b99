package dev.shardplan.algebra.logical;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.NullAnalysis;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** What a subplan promises of its rows, from keys and nullability alone. Never from statistics. */
public final class Guarantees {
  private Guarantees() {}

  public static boolean hasExactlyOneRow(LogicalNode node) {
    if (node instanceof Project || node instanceof Rename || node instanceof Window) {
      return hasExactlyOneRow(node.input());
    }
    return (node instanceof Aggregate aggregate && aggregate.keys().isEmpty())
        || (node instanceof InlineRows inline && inline.rows().size() == 1);
  }

  public static boolean hasAtMostOneRow(LogicalNode node) {
    return isUnique(node, ImmutableSet.of());
  }

  /** Whether no two rows agree on all the given columns, counting NULLs as equal. */
  public static boolean isUnique(LogicalNode node, Set<Column> columns) {
    if (node instanceof Scan scan) {
      List<Integer> key = scan.table().primaryKey();
      return !key.isEmpty() && scan.columnsAt(key).filter(columns::containsAll).isPresent();
    }
    if (node instanceof InlineRows inline) {
      return inline.rows().size() <= 1;
    }
    if (node instanceof Aggregate aggregate) {
      return columns.containsAll(aggregate.keys());
    }
    if (node instanceof Filter filter) {
      return isUnique(filter.input(), withEquated(columns, ImmutableSet.of(), filter.condition()));
    }
    if (node instanceof Rename rename) {
      return isUnique(
          rename.input(),
          IntStream.range(0, rename.outputs().size())
              .filter(i -> columns.contains(rename.outputs().get(i)))
              .mapToObj(rename.sources()::get)
              .collect(toImmutableSet()));
    }
    if (node instanceof InnerJoin join) {
      return isJoinUnique(join, columns);
    }
    if (node instanceof Join join) {
      return join.kind() != JoinKind.FULL
          && isUnique(join.left(), columns)
          && (!join.kind().repeatsLeft() || matchesAtMostOnce(join));
    }
    if (node instanceof SetOperation || node instanceof Division) {
      return !(node instanceof SetOperation operation && operation.all())
          && columns.containsAll(node.columns());
    }
    return (node instanceof Sort sort && sort.limit() <= 1) || isUnique(node.input(), columns);
  }

  /** Whether no left row can have two matches. */
  public static boolean matchesAtMostOnce(Join join) {
    Set<Column> left = join.left().columns();
    return isUnique(join.right(), withEquated(left, left, join.condition()));
  }

  /**
   * An input whose row is fixed fixes the columns equated with its own, and so perhaps the next.
   */
  private static boolean isJoinUnique(InnerJoin join, Set<Column> columns) {
    List<LogicalNode> open = new ArrayList<>(join.inputs());
    Set<Column> exact = new HashSet<>();
    Set<Column> fixed = withEquated(columns, exact, join.condition());
    for (int i = 0; i < open.size(); i++) {
      if (isUnique(open.get(i), fixed)) {
        exact.addAll(open.remove(i).columns());
        fixed = withEquated(Sets.union(fixed, exact), exact, join.condition());
        i = -1;
      }
    }
    return open.isEmpty();
  }

  /**
   * The columns, and those that the condition equates with a value fixed by them. The exact ones
   * have one value, where the others may have any of several equal ones.
   */
  private static Set<Column> withEquated(
      Set<Column> columns, Set<Column> exact, Expression condition) {
    Set<Column> fixed = new HashSet<>(columns);
    Predicate<Expression> isFixed =
        value -> value.readsOnly(fixed) && exact.containsAll(EqualValues.toldApartBy(value));
    for (Expression conjunct : Junction.conjuncts(condition)) {
      if (conjunct instanceof Comparison equality
          && equality.isEquality()
          && !equality.isVolatile()) {
        if (equality.left() instanceof Column column && isFixed.test(equality.right())) {
          fixed.add(column);
        }
        if (equality.right() instanceof Column column && isFixed.test(equality.left())) {
          fixed.add(column);
        }
      }
    }
    return fixed;
  }

  /** Whether the column is one of the node's own and has a value in every row. */
  public static boolean isNeverNull(LogicalNode node, Column column) {
    if (!node.columns().contains(column)) {
      return false;
    }
    if (node instanceof Scan scan) {
      return !scan.table().columns().get(requireNonNull(scan.positions().get(column))).nullable();
    }
    if (node instanceof InlineRows inline) {
      int position = inline.columns().asList().indexOf(column);
      return !Iterables.any(inline.rows(), row -> row.get(position).isNull());
    }
    if (node instanceof Rename rename) {
      return isNeverNull(rename.input(), rename.sources().get(rename.outputs().indexOf(column)));
    }
    if (node instanceof SetOperation operation) {
      int position = operation.outputs().indexOf(column);
      return IntStream.range(0, node.inputs().size())
          .allMatch(
              i -> isNeverNull(node.inputs().get(i), operation.sources().get(i).get(position)));
    }
    if (node instanceof Join join) {
      return join.kind() != JoinKind.FULL && isNeverNull(join.left(), column);
    }
    if (node instanceof Project project && !project.input().columns().contains(column)) {
      return NullAnalysis.isNeverNull(
          requireNonNull(Assignment.asMap(project.assignments()).get(column)),
          read -> isNeverNull(project.input(), read));
    }
    if ((node instanceof Filter || node instanceof InnerJoin)
        && NullAnalysis.rejectsNulls(node.expressions().get(0), ImmutableSet.of(column))) {
      return true;
    }
    return Iterables.any(node.inputs(), input -> isNeverNull(input, column));
  }
}
