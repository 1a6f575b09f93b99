package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.refuse;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.sf.jsqlparser.expression.AnyComparisonExpression;
import net.sf.jsqlparser.expression.AnyType;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.arithmetic.Concat;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsDistinctExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.IsUnknownExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.RegExpMatchOperator;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Binds logical connectives and the tests that SQL has syntax for. */
final class ConditionBinder {
  private static final ImmutableMap<String, Comparator> COMPARATORS =
      ImmutableMap.of(
          "=",
          Comparator.EQ,
          "<>",
          Comparator.NEQ,
          "!=",
          Comparator.NEQ,
          "<",
          Comparator.LT,
          "<=",
          Comparator.LTE,
          ">",
          Comparator.GT,
          ">=",
          Comparator.GTE);

  private final ExpressionBinder expressions;

  ConditionBinder(ExpressionBinder expressions) {
    this.expressions = expressions;
  }

  /** The term, or null if the expression is no condition. */
  @Nullable Term bind(Expression expression) {
    if (expression instanceof ComparisonOperator comparison) {
      return comparison(comparison);
    }
    if (expression instanceof AndExpression and) {
      return Terms.and(chain(and));
    }
    if (expression instanceof OrExpression or) {
      return Terms.or(chain(or));
    }
    if (expression instanceof NotExpression not) {
      return Terms.not(term(not.getExpression()));
    }
    if (expression instanceof InExpression in) {
      return negatedIf(in.isNot(), in(in));
    }
    if (expression instanceof LikeExpression like) {
      return negatedIf(like.isNot(), like(like));
    }
    if (expression instanceof Between between) {
      return negatedIf(between.isNot(), between(between));
    }
    if (expression instanceof IsNullExpression test) {
      return negatedIf(
          test.isNot() || test.isUseNotNull(), term(test.getLeftExpression()).isNull());
    }
    if (expression instanceof IsUnknownExpression test) {
      return negatedIf(test.isNot(), Terms.and(term(test.getLeftExpression())).isNull());
    }
    if (expression instanceof IsBooleanExpression test) {
      return negatedIf(
          test.isNot(), term(test.getLeftExpression()).isNotDistinctFrom(test.isTrue()));
    }
    if (expression instanceof IsDistinctExpression test) {
      return negatedIf(
          !test.isNot(),
          allOf(
              expressions.row(test.getLeftExpression()),
              Comparator.NOT_DISTINCT,
              test.getRightExpression()));
    }
    if (expression instanceof ExistsExpression exists
        && subqueryIn(exists.getRightExpression()) != null) {
      return negatedIf(
          exists.isNot(),
          Terms.exists(
              expressions.subquery(requireNonNull(subqueryIn(exists.getRightExpression())))));
    }
    if (expression instanceof RegExpMatchOperator match) {
      // PostgreSQL would match first, and then concatenate.
      refuse("|| after ~ without parentheses", match.getRightExpression() instanceof Concat);
      String symbol = match.getStringExpression();
      return negatedIf(
          symbol.startsWith("!"),
          term(match.getLeftExpression())
              .once(
                  text ->
                      Terms.call(
                          "regexp_like",
                          text,
                          term(match.getRightExpression()),
                          text.map(
                              value ->
                                  Literal.of(
                                      symbol.endsWith("*") || value.type().equals(Type.CITEXT)
                                          ? "i"
                                          : "c"))))
              .as("regexp_like"));
    }
    return null;
  }

  private Term term(Expression expression) {
    return expressions.bind(expression);
  }

  private static Term negatedIf(boolean negated, Term term) {
    return negated ? Terms.not(term) : term;
  }

  /** The parser nests a long AND or OR to the left, one level for each operand. */
  private List<Term> chain(BinaryExpression top) {
    List<Expression> operands = new ArrayList<>();
    Expression left = top;
    for (;
        left.getClass() == top.getClass();
        left = ((BinaryExpression) left).getLeftExpression()) {
      operands.add(((BinaryExpression) left).getRightExpression());
    }
    operands.add(left);
    return mapAll(Lists.reverse(operands), this::term);
  }

  private Term comparison(ComparisonOperator comparison) {
    refuse(
        "the (+) or PRIOR syntax",
        comparison.getOldOracleJoinSyntax() != 0,
        comparison.getOraclePriorPosition() != 0);
    Comparator comparator =
        COMPARATORS.get(CharMatcher.whitespace().removeFrom(comparison.getStringExpression()));
    if (comparator == null) {
      throw Syntax.unsupported(comparison);
    }
    if (quantified(comparison.getRightExpression()) instanceof AnyComparisonExpression quantified) {
      List<Term> values = expressions.row(comparison.getLeftExpression());
      Terms.Subquery rows = expressions.subquery(quantified.getSelect());
      return quantified.getAnyType() == AnyType.ALL
          ? Terms.every(values, comparator, rows)
          : Terms.any(values, comparator, rows);
    }
    boolean differs = comparator == Comparator.NEQ;
    return negatedIf(
        differs,
        allOf(
            expressions.row(comparison.getLeftExpression()),
            differs ? Comparator.EQ : comparator,
            comparison.getRightExpression()));
  }

  /** The parser takes ANY for a function where a parenthesis follows the subquery's SELECT. */
  private static Expression quantified(Expression right) {
    return right instanceof Function call
            && call.getName().matches("(?i)any|some|all")
            && call.getParameters() != null
            && subqueryIn(call.getParameters()) != null
        ? new AnyComparisonExpression(
            AnyType.from(call.getName()), subqueryIn(call.getParameters()))
        : right;
  }

  /** Compares two values, or two rows pair by pair. */
  private Term allOf(List<Term> left, Comparator comparator, Expression rightRow) {
    List<Term> right = expressions.row(rightRow);
    if (left.size() != right.size()) {
      throw new InvalidQueryException(
          "cannot compare " + left.size() + " values with " + right.size());
    }
    if (left.size() == 1) {
      return left.get(0).compare(comparator, right.get(0));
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

  private Term in(InExpression in) {
    refuse(
        "GLOBAL IN, (+) or PRIOR",
        in.isGlobal(),
        in.getOldOracleJoinSyntax() != 0,
        in.getOraclePriorPosition() != 0);
    List<Term> values = expressions.row(in.getLeftExpression());
    Select subquery = subqueryIn(in.getRightExpression());
    if (subquery != null) {
      return Terms.any(values, Comparator.EQ, expressions.subquery(subquery));
    }
    if (!(in.getRightExpression() instanceof ExpressionList<?> items)) {
      throw Syntax.unsupported(in);
    }
    return values.size() == 1
        ? values.get(0).in(mapAll(items, this::term))
        : Terms.or(mapAll(items, item -> allOf(values, Comparator.EQ, item)));
  }

  private static @Nullable Select subqueryIn(Expression expression) {
    if (expression instanceof ExpressionList<?> list && list.size() == 1) {
      return subqueryIn(list.get(0));
    }
    return expression instanceof Select select ? select : null;
  }

  private Term like(LikeExpression like) {
    boolean ignoresCase = like.getLikeKeyWord() == LikeExpression.KeyWord.ILIKE;
    refuse(
        like.getLikeKeyWord().name().replace('_', ' '),
        !ignoresCase && like.getLikeKeyWord() != LikeExpression.KeyWord.LIKE);
    refuse("LIKE BINARY", like.isUseBinary());
    Term text = term(like.getLeftExpression());
    Term pattern =
        like.getEscape() == null
            ? term(like.getRightExpression())
            : Terms.call("like_escape", term(like.getRightExpression()), term(like.getEscape()));
    return ignoresCase
        ? Terms.call("lower", text).like(Terms.call("lower", pattern))
        : text.like(pattern);
  }

  private Term between(Between between) {
    // The parser takes it into the bound, where PostgreSQL compares the whole test.
    refuse(
        "a comparison after BETWEEN without parentheses",
        between.getBetweenExpressionEnd() instanceof ComparisonOperator);
    Term value = term(between.getLeftExpression());
    Term low = term(between.getBetweenExpressionStart());
    Term high = term(between.getBetweenExpressionEnd());
    return between.isUsingSymmetric()
        ? value.once(
            it ->
                low.once(
                    one -> high.once(other -> it.between(one, other).or(it.between(other, one)))))
        : value.between(low, high);
  }
}
