package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.tree.Expr;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Binds comparisons: of values, of rows, with patterns, and with all or any of a set. */
final class ComparisonBinder {
  private static final ImmutableMap<String, Comparator> COMPARATORS =
      ImmutableMap.<String, Comparator>builder()
          .put("=", Comparator.EQ)
          .put("<>", Comparator.NEQ)
          .put("!=", Comparator.NEQ)
          .put("<", Comparator.LT)
          .put("<=", Comparator.LTE)
          .put(">", Comparator.GT)
          .put(">=", Comparator.GTE)
          .put(Expr.Operation.DISTINCT, Comparator.DISTINCT)
          .buildOrThrow();

  private final ExpressionBinder expressions;

  ComparisonBinder(ExpressionBinder expressions) {
    this.expressions = expressions;
  }

  /** The term, or null if the operator compares nothing. */
  @Nullable Term bind(Expr left, String operator, Expr right) {
    Comparator comparator = COMPARATORS.get(operator);
    if (comparator != null) {
      return compare(left, comparator, right);
    }
    return isMatch(operator) ? match(expressions.bind(left), operator, pattern(right)) : null;
  }

  private static boolean isMatch(String operator) {
    return operator.startsWith("~") || operator.startsWith("!~");
  }

  private static Term negatedIf(boolean negated, Term term) {
    return negated ? Terms.not(term) : term;
  }

  Term compare(Expr left, Comparator comparator, Expr right) {
    return compare(left, expressions.valuesOf(left), comparator, right);
  }

  /** The left side is bound by the caller, who may compare it several times. */
  private Term compare(Expr left, List<Term> values, Comparator comparator, Expr right) {
    if (comparator == Comparator.NEQ || comparator == Comparator.DISTINCT) {
      return Terms.not(compare(left, values, comparator.negated(), right));
    }
    if (!(left instanceof Expr.Row)) {
      return values.get(0).compare(comparator, expressions.bind(right));
    }
    if (right instanceof Expr.Subquery subquery) {
      return Terms.scalar(
          expressions.subquery(subquery.query()),
          values,
          (own, columns) -> pairwise(own, comparator, columns));
    }
    return right instanceof Expr.Row other
        ? pairwise(values, comparator, expressions.bindAll(other.items()))
        : Terms.call("row", values.toArray()).compare(comparator, expressions.bind(right));
  }

  private static Term pairwise(List<Term> left, Comparator comparator, List<Term> right) {
    if (left.size() != right.size() || left.isEmpty()) {
      throw new InvalidQueryException(
          "cannot compare " + left.size() + " values with " + right.size());
    }
    if (comparator.needsOrder()) {
      return inOrder(left, comparator, right);
    }
    return Terms.and(
        IntStream.range(0, left.size())
            .mapToObj(i -> left.get(i).compare(comparator, right.get(i)))
            .toList());
  }

  /** The first pair that differs decides. A bound on the first pair stands alone, for pruning. */
  private static Term inOrder(List<Term> left, Comparator comparator, List<Term> right) {
    boolean isLess = comparator == Comparator.LT || comparator == Comparator.LTE;
    int last = left.size() - 1;
    Term test = left.get(last).compare(comparator, right.get(last));
    for (int i = last - 1; i >= 0; i--) {
      Term rest = test;
      Term low = (isLess ? left : right).get(i);
      Term high = (isLess ? right : left).get(i);
      test = low.once(a -> high.once(b -> a.lte(b).and(a.lt(b).or(rest))));
    }
    return test;
  }

  private Term pattern(Expr pattern) {
    return pattern instanceof Expr.Operation escaped
            && escaped.operator().equals(Expr.Operation.ESCAPE)
        ? Terms.call("like_escape", expressions.bindAll(escaped.operands()).toArray())
        : expressions.bind(pattern);
  }

  /**
   * {@code ~~} is LIKE and {@code ~} a regular expression. A star ignores case, and a bang negates.
   */
  private static Term match(Term text, String operator, Term pattern) {
    boolean ignoresCase = operator.endsWith("*");
    Term test;
    if (operator.contains("~~")) {
      test =
          ignoresCase
              ? Terms.call("lower", text).like(Terms.call("lower", pattern))
              : text.like(pattern);
    } else {
      test =
          text.once(
                  value ->
                      Terms.call(
                          "regexp_like",
                          value,
                          pattern,
                          value.map(
                              known ->
                                  Literal.of(
                                      ignoresCase || known.type().equals(Type.CITEXT)
                                          ? "i"
                                          : "c"))))
              .as("regexp_like");
    }
    return negatedIf(operator.startsWith("!"), test);
  }

  Term inList(Expr.InList in) {
    List<Term> values = expressions.valuesOf(in.operand());
    return in.operand() instanceof Expr.Row
        ? Terms.or(mapAll(in.items(), item -> compare(in.operand(), values, Comparator.EQ, item)))
        : values.get(0).in(expressions.bindAll(in.items()));
  }

  Term between(Expr.Between between) {
    if (between.operand() instanceof Expr.Row && !between.isSymmetric()) {
      List<Term> values = expressions.valuesOf(between.operand());
      return compare(between.operand(), values, Comparator.GTE, between.low())
          .and(compare(between.operand(), values, Comparator.LTE, between.high()));
    }
    Term value = expressions.bind(between.operand());
    Term low = expressions.bind(between.low());
    Term high = expressions.bind(between.high());
    return between.isSymmetric()
        ? value.once(
            it ->
                low.once(
                    one -> high.once(other -> it.between(one, other).or(it.between(other, one)))))
        : value.between(low, high);
  }

  Term quantified(Expr.Quantified test) {
    String operator = test.operator();
    Comparator comparator = COMPARATORS.get(operator);
    if (test.set() instanceof Expr.Subquery subquery && comparator != null) {
      List<Term> values = expressions.valuesOf(test.operand());
      Terms.Subquery rows = expressions.subquery(subquery.query());
      return test.isAll()
          ? Terms.every(values, comparator, rows)
          : Terms.any(values, comparator, rows);
    }
    Term value = expressions.bind(test.operand());
    Term array =
        expressions.bind(
            test.set() instanceof Expr.Subquery subquery
                ? new Expr.ArrayOf(subquery.place(), subquery.query())
                : test.set());
    if (comparator == (test.isAll() ? Comparator.NEQ : Comparator.EQ)) {
      return negatedIf(test.isAll(), value.inArray(array));
    }
    if (comparator != null) {
      return Terms.call(
              test.isAll() ? "compare_all" : "compare_any", comparator.symbol(), value, array)
          .as("?column?");
    }
    if (!operator.contains("~~")) {
      throw new UnsupportedQueryException(operator + " with ANY or ALL");
    }
    boolean isNegated = operator.startsWith("!");
    return negatedIf(
        isNegated,
        Terms.call(
                test.isAll() == isNegated ? "compare_any" : "compare_all",
                operator.endsWith("*") ? "ilike" : "like",
                value,
                array)
            .as("?column?"));
  }

  /** A row is NULL if all its values are, and not NULL if none is. */
  Term is(Expr.Is test) {
    if (test.value() == Expr.Is.Value.NULL && test.operand() instanceof Expr.Row row) {
      return Terms.and(
          mapAll(
              expressions.bindAll(row.items()),
              value -> negatedIf(test.isNegated(), value.isNull())));
    }
    Term value = expressions.bind(test.operand());
    return negatedIf(
        test.isNegated(),
        switch (test.value()) {
          case NULL -> value.isNull();
          case UNKNOWN -> Terms.and(value).isNull();
          case TRUE, FALSE -> value.isNotDistinctFrom(test.value() == Expr.Is.Value.TRUE);
        });
  }
}
