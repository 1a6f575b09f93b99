package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.orEmpty;

import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import java.util.List;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.SelectItem;

/** Binds one SELECT ... FROM ... WHERE ... GROUP BY ... HAVING ... ORDER BY. */
final class SelectBinder {
  private SelectBinder() {}

  static Relation bind(PlainSelect select, QueryBinder queries, PlanBuilder builder) {
    Refusals.checkClauses(select);
    ExpressionBinder expressions =
        new ExpressionBinder(queries, orEmpty(select.getWindowDefinitions()));
    Relation rows =
        select.getFromItem() == null
            ? builder.oneRow()
            : new FromBinder(queries, expressions)
                .bind(select.getFromItem(), orEmpty(select.getJoins()), builder);
    if (select.getWhere() != null) {
      rows = rows.where(expressions.bind(select.getWhere()));
    }
    List<Term> distinctOn =
        select.getDistinct() == null
            ? List.of()
            : mapAll(
                orEmpty(select.getDistinct().getOnSelectItems()),
                key -> expressions.itemOrExpression(key.getExpression()));
    return rows.select(
        new Select(
            mapAll(select.getSelectItems(), item -> item(item, expressions)),
            select.getDistinct() != null && distinctOn.isEmpty(),
            distinctOn,
            select.getGroupBy() == null
                ? List.of()
                : new GroupByBinder(expressions).bind(select.getGroupBy()),
            select.getGroupBy() != null && GroupByBinder.isDistinct(select.getGroupBy()),
            select.getHaving() == null ? null : expressions.bind(select.getHaving()),
            expressions.resultOrder(orEmpty(select.getOrderByElements()))));
  }

  private static Term item(SelectItem<?> item, ExpressionBinder expressions) {
    if (item.getExpression() instanceof AllColumns star) {
      Syntax.refuse(
          "* with EXCEPT, REPLACE or an alias",
          star.getExceptColumns(),
          star.getReplaceExpressions(),
          item.getAlias());
      return ExpressionBinder.located(
          Terms.allColumns(
              star instanceof AllTableColumns of ? Syntax.nameOf(of.getTable()) : null),
          item);
    }
    Term term = expressions.bind(item.getExpression());
    if (item.getAlias() == null) {
      return term;
    }
    Syntax.refuse("a column alias with a list of names", item.getAlias().getAliasColumns());
    return term.as(Syntax.nameOf(item.getAlias()));
  }
}
