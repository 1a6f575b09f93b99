package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.Change;
import dev.shardplan.algebra.builder.Insert;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.FromItem;
import dev.shardplan.sql.tree.Modification;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.Query;
import java.util.List;
import java.util.Set;

/** Binds an INSERT, an UPDATE, a DELETE or a CREATE TABLE AS. */
public final class WriteBinder {
  private final PlanBuilder builder;
  private final QueryBinder outermost;

  private WriteBinder(PlanBuilder builder, Set<String> loneNames) {
    this.builder = builder;
    this.outermost = new QueryBinder(loneNames);
  }

  public static Statement bind(Modification write, Set<String> loneNames, PlanBuilder builder) {
    WriteBinder binder = new WriteBinder(builder, loneNames);
    return Effort.onQuery(() -> QueryBinder.locating(write.place(), () -> binder.bind(write)));
  }

  private Statement bind(Modification write) {
    if (write instanceof Modification.Insert insert) {
      return insert(insert);
    }
    if (write instanceof Modification.Change change) {
      return change(change);
    }
    Modification.CreateTable create = (Modification.CreateTable) write;
    String name = Name.text(create.path());
    return outermost
        .bind(create.rows(), builder)
        .as(name, mapAll(create.columns(), Name::text))
        .createTable(name, create.destination());
  }

  private Statement insert(Modification.Insert insert) {
    QueryBinder queries = outermost.with(insert.with(), builder);
    Insert into =
        QueryBinder.locating(
            insert.table().place(),
            () -> builder.insertInto(nameOf(insert.table()), mapAll(insert.columns(), Name::text)));
    Query rows = insert.rows();
    // Only in a bare VALUES does each value take its column's type, and not the others' in its
    // list.
    return rows.body() instanceof Query.Values values && rows.isBare()
        ? QueryBinder.locating(
            rows.place(), () -> into.values(mapAll(values.rows(), queries.expressions()::bindAll)))
        : QueryBinder.locating(rows.place(), () -> into.rowsOf(queries.bind(rows, builder)));
  }

  private Statement change(Modification.Change statement) {
    QueryBinder queries = outermost.with(statement.with(), builder);
    ExpressionBinder expressions = queries.expressions();
    Change change = target(statement.target());
    if (!statement.others().isEmpty()) {
      change = change.using(FromBinder.bind(statement.others(), queries, expressions, builder));
    }
    if (statement.where() != null) {
      change = change.where(expressions.bind(statement.where()));
    }
    for (Modification.Setting setting : statement.settings()) {
      Change before = change;
      change = QueryBinder.locating(setting.place(), () -> set(before, setting, expressions));
    }
    return statement.settings().isEmpty() ? change.delete() : change.update();
  }

  private Change target(Modification.Target target) {
    String table = nameOf(target.table());
    String alias = target.alias() == null ? table : target.alias().text();
    Change change =
        QueryBinder.locating(target.table().place(), () -> builder.change(table, alias));
    return outermost.mayReadWholeRowOf(alias, () -> builder.scan(table).columnNames())
        ? change.withWholeRow(alias)
        : change;
  }

  private static Change set(
      Change before, Modification.Setting setting, ExpressionBinder expressions) {
    List<String> columns = mapAll(setting.columns(), Name::text);
    List<Expr> values = setting.values();
    if (columns.size() > 1 && values.size() == 1 && values.get(0) instanceof Expr.Subquery row) {
      return before.set(columns, expressions.subquery(row.query()));
    }
    if (columns.size() != values.size()) {
      throw new InvalidQueryException(
          "SET has " + values.size() + " values for " + columns.size() + " columns");
    }
    Change change = before;
    for (int i = 0; i < columns.size(); i++) {
      change = change.set(columns.get(i), expressions.bind(values.get(i)));
    }
    return change;
  }

  /** No item of a WITH hides the table that is written. A database's name is passed over. */
  private String nameOf(FromItem.Table table) {
    List<Name> path = table.path();
    while (path.size() > 2 && builder.catalog().table(Name.text(path)).isEmpty()) {
      path = path.subList(1, path.size());
    }
    return Name.text(path);
  }
}
