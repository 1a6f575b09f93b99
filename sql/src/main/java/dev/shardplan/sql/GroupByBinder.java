package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.orEmpty;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.internal.Effort;
import java.util.ArrayList;
import java.util.List;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.statement.select.GroupByElement;

/** Spells out a GROUP BY, with its ROLLUPs, CUBEs and GROUPING SETS, as a list of grouping sets. */
final class GroupByBinder {

  private final ExpressionBinder expressions;

  GroupByBinder(ExpressionBinder expressions) {
    this.expressions = expressions;
  }

  List<List<Term>> bind(GroupByElement groupBy) {
    Syntax.refuse("WITH ROLLUP (write ROLLUP (...))", groupBy.isMysqlWithRollup());
    ExpressionList<?> elements = groupBy.getGroupByExpressionList();
    return product(mapAll(orEmpty(elements), this::sets));
  }

  static boolean isDistinct(GroupByElement groupBy) {
    ExpressionList<?> elements = groupBy.getGroupByExpressionList();
    return !orEmpty(elements).isEmpty()
        && elements.get(0) instanceof Function call
        && call.getName().equals(Tokens.DISTINCT_SETS);
  }

  private List<List<Term>> sets(Expression element) {
    if (element instanceof ExpressionList<?> list) {
      return product(mapAll(list, this::sets));
    }
    String name = element instanceof Function call ? Names.fold(call.getName()) : "";
    if (name.equals(Tokens.DISTINCT_SETS)) {
      return List.of(List.of());
    }
    if (!name.equals(Tokens.GROUPING_SETS) && !name.equals("rollup") && !name.equals("cube")) {
      return List.of(List.of(expressions.itemOrExpression(element)));
    }
    List<List<List<Term>>> parts = mapAll(Syntax.argumentsOf((Function) element), this::sets);
    if (name.equals("cube")) {
      return product(mapAll(parts, keys -> concat(keys, List.of(List.of()))));
    }
    List<List<Term>> sets = new ArrayList<>();
    if (name.equals("rollup")) {
      for (int kept = parts.size(); kept >= 0; kept--) {
        sets.addAll(product(parts.subList(0, kept)));
      }
    } else {
      parts.forEach(sets::addAll);
    }
    return sets;
  }

  /** Each way to take one set from every part, as one set. */
  private static List<List<Term>> product(List<List<List<Term>>> parts) {
    long count = 1;
    for (List<List<Term>> part : parts) {
      count *= part.size();
      Limits.GROUPING_SETS.check(count);
    }
    return mapAll(
        Lists.cartesianProduct(parts),
        choice -> {
          List<Term> set = ImmutableList.copyOf(Iterables.concat(choice));
          Effort.current().spend((long) choice.size() + set.size());
          return set;
        });
  }
}
