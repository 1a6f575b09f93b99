package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import java.time.DateTimeException;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All values but NULL that a column can have, where the query itself lists them: in VALUES, a union
 * of constants, or a table function of constants. A column that equals it is in that list too.
 */
record ListedValues(Column column, ImmutableList<Literal> values) {
  /** A longer list would rule out few shards, and only do the join's work twice. */
  private static final int MOST = 1000;

  static Optional<ListedValues> of(LogicalNode node, Column column) {
    if (Filter.inputOf(node) instanceof Scan
        || !column.type().isOrdered()
        || column.type().isNested()) {
      return Optional.empty();
    }
    Set<Literal> found = new LinkedHashSet<>();
    if (!collect(node, column, found)) {
      return Optional.empty();
    }
    ImmutableList<Literal> values = keepIf(found, value -> !value.isNull());
    return values.isEmpty() ? Optional.empty() : Optional.of(new ListedValues(column, values));
  }

  /** The list as a test of the column, spelt as simplifying would leave it. */
  Expression asBound() {
    return values.size() == 1
        ? Comparison.equal(column, values.get(0))
        : new InList(column, values);
  }

  /** Whether a bound on the column says nothing new. */
  boolean imply(Expression bound) {
    if (bound.hasParameters() || !bound.isMovable()) {
      return false;
    }
    Predicate<@Nullable Object[]> passes = Evaluator.condition(bound, only -> 0);
    return Iterables.all(values, value -> passes.test(new Object[] {value.value()}));
  }

  /** Adds the column's values, perhaps with others, and tells whether those are all. */
  private static boolean collect(LogicalNode node, Column column, Set<Literal> found) {
    if (node instanceof InlineRows inline) {
      int position = inline.columns().asList().indexOf(column);
      return Iterables.all(inline.rows(), row -> add(row.get(position).value(), column, found));
    }
    if (node instanceof SetOperation union && union.isBagUnion()) {
      int position = union.outputs().indexOf(column);
      return IntStream.range(0, node.inputs().size())
          .allMatch(
              i -> collect(node.inputs().get(i), union.sources().get(i).get(position), found));
    }
    if (node instanceof CteReference reference) {
      return collect(
          node.input(), reference.sources().get(reference.outputs().indexOf(column)), found);
    }
    boolean passesValues =
        node instanceof Project
            || node instanceof Filter
            || node instanceof Sort
            || node instanceof Aggregate
            || node instanceof Generate;
    if (passesValues && node.input().columns().contains(column)) {
      return collect(node.input(), column, found);
    }
    if (node instanceof Project project) {
      return computed(
          node.input(),
          column,
          requireNonNull(Assignment.asMap(project.assignments()).get(column)),
          found);
    }
    return node instanceof Generate generate
        && column == generate.call().value()
        && generated(generate.call(), found);
  }

  private static boolean computed(
      LogicalNode input, Column column, Expression value, Set<Literal> found) {
    if (value instanceof Literal constant) {
      return input instanceof InlineRows && add(constant.value(), column, found);
    }
    if (value.columns().size() != 1 || !Functions.standard().cover(value)) {
      return false;
    }
    Column read = value.columns().asList().get(0);
    Set<Literal> arguments = new LinkedHashSet<>();
    return collect(input, read, arguments)
        && Iterables.all(
            arguments,
            argument ->
                Evaluator.constant(
                        value.substitute(Map.of(read, new Literal(argument.value(), read.type()))))
                    .filter(result -> add(result.value(), column, found))
                    .isPresent());
  }

  private static boolean generated(TableCall call, Set<Literal> found) {
    if (call.isOuter()
        || !Functions.standard().contains(call.function())
        || !Iterables.all(call.arguments(), Literal.class::isInstance)) {
      return false;
    }
    try {
      Iterator<? extends @Nullable Object> rows =
          call.function()
              .body()
              .apply(
                  new Arguments(
                      call.arguments().stream()
                          .map(argument -> ((Literal) argument).value())
                          .toArray(),
                      call.arguments()));
      for (int count = 0; rows.hasNext(); count++) {
        if (count == MOST || !add(rows.next(), call.value(), found)) {
          return false;
        }
      }
      return true;
    } catch (EvaluationException | ArithmeticException | DateTimeException e) {
      return false;
    }
  }

  private static boolean add(@Nullable Object value, Column column, Set<Literal> found) {
    found.add(new Literal(value, column.type()));
    return found.size() <= MOST;
  }
}
