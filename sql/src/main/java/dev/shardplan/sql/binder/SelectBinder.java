package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.Select;
import dev.shardplan.sql.tree.SortItem;
import java.util.List;

/** Binds one SELECT ... FROM ... WHERE ... GROUP BY ... HAVING ... ORDER BY. */
final class SelectBinder {
  private SelectBinder() {}

  static Relation bind(
      Select select, List<SortItem> order, QueryBinder queries, PlanBuilder builder) {
    ExpressionBinder expressions = new ExpressionBinder(queries, select.windows());
    Relation rows = FromBinder.bind(select.from(), queries, expressions, builder);
    if (select.where() != null) {
      rows = rows.where(expressions.bind(select.where()));
    }
    if (select.isDistinct() && select.items().isEmpty()) {
      throw new InvalidQueryException("SELECT DISTINCT needs a column");
    }
    Select.GroupBy groupBy = select.groupBy();
    return rows.select(
        new dev.shardplan.algebra.builder.Select(
            mapAll(select.items(), item -> item(item, select, expressions)),
            select.isDistinct() && select.distinctOn().isEmpty(),
            mapAll(select.distinctOn(), expressions::itemOrExpression),
            groupBy == null ? List.of() : new GroupByBinder(expressions).bind(groupBy),
            groupBy != null && groupBy.isDistinct(),
            select.having() == null ? null : expressions.bind(select.having()),
            expressions.resultOrder(order)));
  }

  private static Term item(Select.Item item, Select select, ExpressionBinder expressions) {
    if (item.value() instanceof Expr.Star star) {
      if (select.from().isEmpty() && star.table().isEmpty()) {
        throw new InvalidQueryException("* needs a FROM clause").at(star.place().get());
      }
      return Terms.allColumns(star.table().isEmpty() ? null : Name.text(star.table()))
          .at(star.place());
    }
    Term term = expressions.bind(item.value());
    return item.alias() == null ? term : term.as(item.alias().text());
  }
}
