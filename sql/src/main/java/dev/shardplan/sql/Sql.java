package dev.shardplan.sql;

import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.sql.binder.QueryBinder;
import dev.shardplan.sql.binder.ResultNames;
import dev.shardplan.sql.binder.WriteBinder;
import dev.shardplan.sql.parser.Script;
import dev.shardplan.sql.tree.Modification;
import dev.shardplan.sql.tree.ParsedStatement;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Reads queries and writes, with PostgreSQL's meaning. */
public final class Sql {
  private Sql() {}

  /**
   * The logical plan of one query. A write is refused.
   *
   * @throws InvalidQueryException or a subclass, naming the place and the cause
   */
  public static LogicalPlan parse(String sql, Catalog catalog) {
    return relation(sql, PlanBuilder.over(catalog)).build();
  }

  /**
   * One query, INSERT, UPDATE, DELETE or CREATE TABLE AS.
   *
   * @throws InvalidQueryException or a subclass, naming the place and the cause
   */
  public static Statement parseStatement(String sql, Catalog catalog) {
    return statement(soleStatement(sql).statement(0), catalog);
  }

  /** One query as a relation, to build on further. */
  public static Relation relation(String sql, PlanBuilder builder) {
    return bind(soleStatement(sql).statement(0), builder);
  }

  /** Its names stay in lower case, as those of a subquery do. */
  static Relation view(String sql, PlanBuilder builder) {
    return QueryBinder.bind(soleStatement(sql).statement(0), builder);
  }

  /**
   * The queries of a script. Each is read when it is asked for, so that one error stops no other.
   */
  public static List<Supplier<LogicalPlan>> parseScript(String sql, Catalog catalog) {
    return each(sql, parsed -> bind(parsed, PlanBuilder.over(catalog)).build());
  }

  /** As {@link #parseScript}, for a script that may have writes. */
  public static List<Supplier<Statement>> parseStatements(String sql, Catalog catalog) {
    return each(sql, parsed -> statement(parsed, catalog));
  }

  private static <T> List<Supplier<T>> each(String sql, Function<ParsedStatement, T> binder) {
    Script script = new Script(sql, SqlSyntaxException::new);
    return IntStream.range(0, script.size())
        .<Supplier<T>>mapToObj(index -> () -> binder.apply(script.statement(index)))
        .toList();
  }

  private static Statement statement(ParsedStatement parsed, Catalog catalog) {
    PlanBuilder builder = PlanBuilder.over(catalog);
    return parsed.body() instanceof Modification write
        ? WriteBinder.bind(write, parsed.loneNames(), builder)
        : bind(parsed, builder).build();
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

  private static Relation bind(ParsedStatement statement, PlanBuilder builder) {
    return ResultNames.asWrittenIn(statement.query(), QueryBinder.bind(statement, builder));
  }
}
