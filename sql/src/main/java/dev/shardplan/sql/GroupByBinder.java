package dev.shardplan.sql;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.sql.Syntax.orEmpty;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Term;
import java.util.ArrayList;
import java.util.List;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.statement.select.GroupByElement;

/** Spells out a GROUP BY, with its ROLLUPs, CUBEs and GROUPING SETS, as a list of grouping sets. */
final class GroupByBinder {
  private static final int MOST_SETS = 4096;

  private final ExpressionBinder expressions;

  GroupByBinder(ExpressionBinder expressions) {
    this.expressions = expressions;
  }

  List<List<Term>> bind(GroupByElement groupBy) {
    Syntax.refuse("WITH ROLLUP (write ROLLUP (...))", groupBy.isMysqlWithRollup());
    List<List<Term>> sets = List.of(List.of());
    ExpressionList<?> elements = groupBy.getGroupByExpressionList();
    for (Expression element : orEmpty(elements)) {
      sets = product(sets, sets(element));
    }
    return sets;
  }

  private List<List<Term>> sets(Expression element) {
    List<List<Term>> sets = List.of(List.of());
    if (element instanceof ExpressionList<?> list) {
      for (Expression part : list) {
        sets = product(sets, sets(part));
      }
      return sets;
    }
    String name = element instanceof Function call ? Names.fold(call.getName()) : "";
    if (name.equals(Tokens.GROUPING_SETS)) {
      return Syntax.argumentsOf((Function) element).stream()
          .flatMap(set -> sets(set).stream())
          .toList();
    }
    if (!name.equals("rollup") && !name.equals("cube")) {
      return List.of(List.of(expressions.itemOrExpression(element)));
    }
    for (Expression part : Lists.reverse(Syntax.argumentsOf((Function) element))) {
      List<List<Term>> keys = sets(part);
      sets =
          name.equals("cube")
              ? product(concat(keys, List.of(List.of())), sets)
              : concat(product(keys, sets), List.of(List.of()));
    }
    return sets;
  }

  private static List<List<Term>> product(List<List<Term>> left, List<List<Term>> right) {
    if ((long) left.size() * right.size() > MOST_SETS) {
      throw new InvalidQueryException("a GROUP BY has at most " + MOST_SETS + " grouping sets");
    }
    List<List<Term>> product = new ArrayList<>();
    left.forEach(first -> right.forEach(second -> product.add(concat(first, second))));
    return product;
  }
}
