package dev.shardplan.algebra.builder;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Junction.Connective;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes {@link Term}s. Meant for static import. */
public final class Terms {
  /** Builds a subquery. Its relations can name the columns of the enclosing query. */
  @FunctionalInterface
  public interface Subquery {
    Relation build(PlanBuilder builder);
  }

  private Terms() {}

  /** The column {@code name} or {@code table.name}. */
  public static Term column(String path) {
    int dot = path.lastIndexOf('.');
    return dot < 0 ? column(null, path) : column(path.substring(0, dot), path.substring(dot + 1));
  }

  /** A column whose name is taken as it stands, dots and all. */
  public static Term column(@Nullable String table, String name) {
    Term.Named named = new Term.Named(table, name, false);
    return new Term(name, named, binding -> binding.lookUp(named));
  }

  /**
   * A dotted name as SQL reads it: a column, a field of a struct, or a table's {@link #wholeRow}.
   * Of names that differ only in case, it means the one that is spelt so.
   */
  public static Term path(List<String> parts) {
    Term.Named named = Paths.column(parts);
    return new Term(named.name(), named, binding -> Paths.resolve(named, parts, binding));
  }

  /**
   * A table's columns as a struct, or NULL where an outer join found no row. See {@link
   * Relation#withWholeRow}.
   */
  public static Term wholeRow(String table) {
    return new Term(table, null, binding -> Paths.wholeRow(table, binding));
  }

  /** In a select list, every column. */
  public static Term allColumns() {
    return allColumns(null);
  }

  /** In a select list, every column of one table. */
  public static Term allColumns(@Nullable String table) {
    return misplaced(new Term.Star(table), "* can stand only in a select list");
  }

  /** In the GROUP BY or ORDER BY of a {@link Select}, the item of this number, counted from 1. */
  public static Term position(int number) {
    return misplaced(
        new Term.Position(number), "a position can stand only in GROUP BY or ORDER BY");
  }

  /** As a whole value of an {@link Insert} or a {@link Change}, the column's default: NULL. */
  public static Term defaultValue() {
    return misplaced(
        new Term.Default(), "DEFAULT can stand only in the VALUES of an INSERT, or in SET");
  }

  private static Term misplaced(Term.Form form, String problem) {
    return new Term(
        Term.UNNAMED,
        form,
        binding -> {
          throw new InvalidQueryException(problem);
        });
  }

  /** A constant: a Java value, null or a {@link Literal}. A term is returned as it is. */
  public static Term of(@Nullable Object value) {
    if (value instanceof Operand operand) {
      return operand.term();
    }
    Literal literal = value instanceof Literal typed ? typed : Literal.of(value);
    return new Term(binding -> literal);
  }

  /** A value that is given later. Its use decides its type, or else a {@link Term#cast}. */
  public static Term parameter(String name) {
    return resolved(Parameter.named(name));
  }

  /** An expression whose columns are already known. */
  public static Term resolved(Expression expression) {
    return new Term(binding -> expression);
  }

  static List<Term> all(Collection<? extends @Nullable Object> values) {
    List<Term> terms = new ArrayList<>(values.size());
    for (Object value : values) {
      terms.add(of(value));
    }
    return terms;
  }

  /** A date, as in {@code 1995-03-15}. */
  public static Term date(String text) {
    return of(text).cast(Type.DATE);
  }

  /** An interval, as in {@code 3 months}. */
  public static Term interval(String text) {
    return of(text).cast(Type.INTERVAL);
  }

  public static Term and(Term... conditions) {
    return and(Arrays.asList(conditions));
  }

  public static Term and(List<Term> conditions) {
    return junction(Connective.AND, conditions);
  }

  public static Term or(Term... conditions) {
    return or(Arrays.asList(conditions));
  }

  public static Term or(List<Term> conditions) {
    return junction(Connective.OR, conditions);
  }

  private static Term junction(Connective connective, List<Term> conditions) {
    List<Term> operands = ImmutableList.copyOf(conditions);
    return new Term(binding -> ShortCircuits.junction(binding, connective, operands));
  }

  public static Term not(Term condition) {
    return new Term(binding -> new Not(condition.resolveCondition(binding)));
  }

  /**
   * A scalar function, an operator such as {@code %}, or an aggregate. See {@link Invocation} for
   * more.
   */
  public static Term call(String function, Object... arguments) {
    return Invocation.of(function, arguments).term();
  }

  /** The number of rows. */
  public static Term count() {
    return call("count");
  }

  public static Term count(Term value) {
    return call("count", value);
  }

  public static Term sum(Term value) {
    return call("sum", value);
  }

  public static Term avg(Term value) {
    return call("avg", value);
  }

  public static Term min(Term value) {
    return call("min", value);
  }

  public static Term max(Term value) {
    return call("max", value);
  }

  /** A bit for each key, the last lowest, set where the row's grouping set leaves that key out. */
  public static Term grouping(List<Term> keys) {
    return new Term("grouping", null, binding -> binding.groupingBits(keys));
  }

  /** A CASE with one branch. */
  public static Term when(Term condition, @Nullable Object then, @Nullable Object otherwise) {
    return when(ImmutableList.of(condition), ImmutableList.of(of(then)), of(otherwise));
  }

  /** A CASE with a result for each condition. */
  public static Term when(List<Term> conditions, List<Term> results, Term otherwise) {
    checkArgument(
        conditions.size() == results.size(), "a CASE needs one result for each condition");
    return new Term(
        "case", null, binding -> ShortCircuits.caseWhen(binding, conditions, results, otherwise));
  }

  public static Term coalesce(Object... values) {
    List<Term> terms = all(Arrays.asList(values));
    if (terms.isEmpty()) {
      throw new InvalidQueryException("COALESCE needs an argument");
    }
    return new Term("coalesce", null, binding -> ShortCircuits.coalesce(binding, terms));
  }

  public static Term exists(Subquery subquery) {
    return new Term(
        "exists", null, binding -> binding.mark(binding.subquery(subquery), Literal.TRUE));
  }

  /** The one value of a subquery: NULL if it has no row, and an error if it has two. */
  public static Term scalar(Subquery subquery) {
    return new Term(
        binding -> {
          Relation rows = binding.subquery(subquery);
          return binding.scalar(rows, columns(rows, 1).get(0));
        });
  }

  /** A test of some values against the columns of a subquery's one row, or NULL if it has none. */
  public static Term scalar(
      Subquery subquery, List<Term> values, BiFunction<List<Term>, List<Term>, Term> test) {
    return new Term(
        binding -> {
          Relation rows = binding.subquery(subquery);
          List<Column> columns = columns(rows, values.size());
          binding.joinSingle(rows);
          return test.apply(values, mapAll(columns, Terms::resolved)).resolve(binding);
        });
  }

  /** The values of a subquery's one column as an array, in its order. */
  public static Term arrayOf(Subquery subquery) {
    return new Term(
        "array",
        null,
        binding -> {
          Relation rows = binding.subquery(subquery);
          return ArrayTerms.of(rows, columns(rows, 1).get(0), binding);
        });
  }

  /** Whether the values compare so with some row of the subquery. Several can only be equated. */
  public static Term any(List<Term> values, Comparator comparator, Subquery subquery) {
    if (values.size() > 1 && comparator != Comparator.EQ) {
      throw new UnsupportedQueryException(
          "comparing a row with a subquery by " + comparator.symbol());
    }
    return new Term(
        binding -> {
          List<Expression> left =
              mapAll(
                  binding.resolve(values),
                  value -> value.isVolatile() ? binding.column(Term.UNNAMED, value) : value);
          Relation rows = binding.subquery(subquery);
          List<Column> right = columns(rows, left.size());
          return binding.mark(
              rows,
              Junction.and(
                  IntStream.range(0, left.size())
                      .mapToObj(i -> Typing.compare(comparator, left.get(i), right.get(i)))
                      .toList()));
        });
  }

  /** Whether the values compare so with every row of the subquery. */
  public static Term every(List<Term> values, Comparator comparator, Subquery subquery) {
    return not(any(values, comparator.negated(), subquery));
  }

  static List<Column> columns(Relation subquery, int expected) {
    List<Column> columns = subquery.scope().visibleColumns();
    if (columns.size() != expected) {
      throw new InvalidQueryException(
          "the subquery gives " + columns.size() + " columns where " + expected + " is expected");
    }
    return columns;
  }
}
