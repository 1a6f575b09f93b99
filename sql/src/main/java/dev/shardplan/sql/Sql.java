package dev.shardplan.sql;

import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.sql.binder.QueryBinder;
import dev.shardplan.sql.binder.ResultNames;
import dev.shardplan.sql.parser.Script;
import dev.shardplan.sql.tree.Statement;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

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
    return bind(soleStatement(sql).statement(0), builder);
  }

  /** Its names stay in lower case, as those of a subquery do. */
  static Relation view(String sql, PlanBuilder builder) {
    return QueryBinder.bind(soleStatement(sql).statement(0), builder);
  }

  /**
   * The statements of a script. Each is read when it is asked for, so that one error stops no
   * other.
   */
  public static List<Supplier<LogicalPlan>> parseScript(String sql, Catalog catalog) {
    Script script = new Script(sql, SqlSyntaxException::new);
    return IntStream.range(0, script.size())
        .<Supplier<LogicalPlan>>mapToObj(
            index -> () -> bind(script.statement(index), PlanBuilder.over(catalog)).build())
        .toList();
  }

  /**
   * An expression or a condition on its own, such as {@code price * 2 > 10}, as a term for the plan
   * builder.
   */
  public static Term expression(String sql) {
    return QueryBinder.bind(soleStatement(sql).expression());
  }

  private static Script soleStatement(String sql) {
    Script script = new Script(sql, SqlSyntaxException::new);
    if (script.size() > 1) {
      throw new SqlSyntaxException("expected one statement, but found " + script.size());
    }
    return script;
  }

  private static Relation bind(Statement statement, PlanBuilder builder) {
    return ResultNames.asWrittenIn(statement.query(), QueryBinder.bind(statement, builder));
  }
}
