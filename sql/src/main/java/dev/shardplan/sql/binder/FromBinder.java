package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.sql.tree.FromItem;
import dev.shardplan.sql.tree.Name;
import java.util.List;

/** Binds the items of a FROM clause, with one plan builder. */
final class FromBinder implements FromItem.Visitor<Relation> {
  private final QueryBinder queries;
  private final ExpressionBinder expressions;
  private final PlanBuilder builder;

  private FromBinder(QueryBinder queries, ExpressionBinder expressions, PlanBuilder builder) {
    this.queries = queries;
    this.expressions = expressions;
    this.builder = builder;
  }

  static Relation bind(
      List<FromItem> items,
      QueryBinder queries,
      ExpressionBinder expressions,
      PlanBuilder builder) {
    if (items.isEmpty()) {
      return builder.oneRow();
    }
    FromBinder binder = new FromBinder(queries, expressions, builder);
    Relation all = binder.bind(items.get(0));
    for (FromItem item : items.subList(1, items.size())) {
      all = binder.on(all, JoinType.INNER, item, Terms.of(true));
    }
    return all;
  }

  private Relation bind(FromItem item) {
    return QueryBinder.locating(item.place(), () -> item.accept(this));
  }

  private Relation on(Relation left, JoinType type, FromItem right, Term condition) {
    return isLateral(right)
        ? left.joinLateral(
            type, inner -> new FromBinder(queries, expressions, inner).bind(right), condition)
        : left.join(type, bind(right), condition);
  }

  /** Whether it may read the items before it. */
  private static boolean isLateral(FromItem item) {
    return item instanceof FromItem.Function
        || (item instanceof FromItem.Derived derived && derived.isLateral())
        || (item instanceof FromItem.Aliased aliased && isLateral(aliased.item()))
        || (item instanceof FromItem.Joined joined
            && (isLateral(joined.first())
                || Iterables.any(joined.joins(), join -> isLateral(join.right()))));
  }

  @Override
  public Relation joined(FromItem.Joined joined) {
    Relation all = bind(joined.first());
    for (FromItem.Join join : joined.joins()) {
      Relation left = all;
      all = QueryBinder.locating(join.place(), () -> join(left, join));
    }
    return all;
  }

  private Relation join(Relation left, FromItem.Join join) {
    if (join.on() != null) {
      return on(left, join.type(), join.right(), expressions.bind(join.on()));
    }
    Terms.Subquery lateral =
        inner -> new FromBinder(queries, expressions, inner).bind(join.right());
    Relation right =
        isLateral(join.right()) ? left.lateral(join.type(), lateral) : bind(join.right());
    return join.using() == null
        ? left.naturalJoin(join.type(), right)
        : left.joinUsing(join.type(), right, mapAll(join.using(), Name::text));
  }

  @Override
  public Relation table(FromItem.Table table) {
    String name = Name.text(table.path());
    return named(queries.table(table.path(), name, builder), name);
  }

  @Override
  public Relation function(FromItem.Function function) {
    return builder.call(
        function.path().get(function.path().size() - 1).text(),
        expressions.bindAll(function.arguments()),
        function.withOrdinality());
  }

  @Override
  public Relation derived(FromItem.Derived derived) {
    return queries.bind(derived.query(), builder).as("subquery");
  }

  @Override
  public Relation aliased(FromItem.Aliased aliased) {
    String alias = aliased.alias().text();
    List<String> columns = mapAll(aliased.columns(), Name::text);
    if (aliased.item() instanceof FromItem.Table table) {
      Relation rows = queries.table(table.path(), alias, builder);
      return named(columns.isEmpty() ? rows : rows.as(alias, columns), alias);
    }
    Relation rows = bind(aliased.item());
    if (aliased.item() instanceof FromItem.Function function
        && rows.columnNames().size() == (function.withOrdinality() ? 2 : 1)) {
      // The alias of a function that gives one unnamed column names that too.
      boolean isUnnamed =
          columns.isEmpty()
              && Names.same(
                  rows.columnNames().get(0),
                  function.path().get(function.path().size() - 1).text());
      return rows.as(alias, isUnnamed ? List.of(alias) : columns).withScalarRow(alias);
    }
    return named(rows.as(alias, columns), alias);
  }

  private Relation named(Relation rows, String alias) {
    return queries.mayReadWholeRowOf(alias, rows::columnNames) ? rows.withWholeRow(alias) : rows;
  }
}
