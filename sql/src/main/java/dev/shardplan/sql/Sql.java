package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.logical.LogicalPlan;
import java.util.List;
import java.util.function.Supplier;
import net.sf.jsqlparser.statement.Statement;

/** Reads SELECT statements, with PostgreSQL's meaning. */
public final class Sql {
  private Sql() {}

  /**
   * The logical plan of one statement.
   *
   * @throws InvalidQueryException or a subclass, naming the place and the cause
   */
  public static LogicalPlan parse(String sql, Catalog catalog) {
    return relation(sql, PlanBuilder.over(catalog)).build();
  }

  /** One statement as a relation, to build on further. */
  public static Relation relation(String sql, PlanBuilder builder) {
    List<Statement> statements = Parser.parse(sql);
    if (statements.size() > 1) {
      throw new SqlSyntaxException("expected one statement, but found " + statements.size());
    }
    return bind(statements.get(0), builder);
  }

  /**
   * The statements of a script. Each is bound when it is asked for, so that one error stops no
   * other.
   */
  public static List<Supplier<LogicalPlan>> parseScript(String sql, Catalog catalog) {
    return mapAll(
        Parser.parse(sql), statement -> () -> bind(statement, PlanBuilder.over(catalog)).build());
  }

  /**
   * An expression or a condition on its own, such as {@code price * 2 > 10}, as a term for the plan
   * builder.
   */
  public static Term expression(String sql) {
    return Effort.onQuery(
        () ->
            new ExpressionBinder(QueryBinder.forStatement(), List.of())
                .bind(Parser.parseExpression(sql)));
  }

  private static Relation bind(Statement statement, PlanBuilder builder) {
    if (!(statement instanceof net.sf.jsqlparser.statement.select.Select select)) {
      throw new UnsupportedQueryException(
          "the statement " + Syntax.nameOf(statement) + ", which is no SELECT,");
    }
    return Effort.onQuery(() -> QueryBinder.forStatement().bind(select, builder));
  }
}
