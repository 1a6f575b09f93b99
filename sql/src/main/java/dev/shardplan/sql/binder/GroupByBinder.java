package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.Select;
import java.util.ArrayList;
import java.util.List;

/** Spells out a GROUP BY, with its ROLLUPs, CUBEs and GROUPING SETS, as a list of grouping sets. */
final class GroupByBinder {
  private final ExpressionBinder expressions;

  GroupByBinder(ExpressionBinder expressions) {
    this.expressions = expressions;
  }

  List<List<Term>> bind(Select.GroupBy groupBy) {
    return product(mapAll(groupBy.elements(), this::sets));
  }

  private List<List<Term>> sets(Expr element) {
    if (element instanceof Expr.Row row) {
      return product(mapAll(row.items(), this::sets));
    }
    String name =
        element instanceof Expr.Call call && call.isPlain() ? Name.text(call.function()) : "";
    if (!name.equals(Select.GroupBy.SETS) && !name.equals("rollup") && !name.equals("cube")) {
      return List.of(List.of(expressions.itemOrExpression(element)));
    }
    List<List<List<Term>>> parts = mapAll(((Expr.Call) element).arguments(), this::sets);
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
