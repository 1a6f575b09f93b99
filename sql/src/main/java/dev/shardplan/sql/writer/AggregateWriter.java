package dev.shardplan.sql.writer;

import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Declaration;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import java.util.Optional;

/** Writes counts, sums, averages and extremes. */
final class AggregateWriter {
  private static final int WIDEST_DECIMAL = 38;

  private final Dialect dialect;
  private final ExpressionWriter expressions;

  AggregateWriter(Dialect dialect, ExpressionWriter expressions) {
    this.dialect = dialect;
    this.expressions = expressions;
  }

  Term write(AggregateCall call) {
    Declined.unless(call.order().isEmpty());
    Type type = call.column().type();
    Optional<Declaration> declaration = Declaration.of(call.function());
    if (declaration.isPresent()) {
      DeclaredWriter declared = new DeclaredWriter(dialect, expressions);
      SqlText arguments =
          call.arguments().isEmpty()
              ? SqlText.of("*")
              : declared.arguments(declaration.get(), call.arguments());
      return declared.result(
          declaration.get(), apply(call, declared.name(declaration.get()), arguments, type).sql());
    }
    Declined.unless(Functions.standard().contains(call.function()));
    if (call.arguments().isEmpty()) {
      Declined.unless(call.function().name().equals("count"));
      return apply(call, "count", SqlText.of("*"), type);
    }
    Expression argument = call.arguments().get(0);
    if (call.function().name().equals("count") && !call.distinct()) {
      return apply(call, "count", expressions.carried(argument).sql(), type);
    }
    Term value = expressions.write(argument);
    Declined.unless(!value.type().equals(Type.INTERVAL));
    boolean isTruth = type.equals(Type.BOOLEAN);
    return switch (call.function().name()) {
      case "count" -> apply(call, "count", value.sql(), type);
      case "min", "bool_and", "every" ->
          apply(call, isTruth ? "bool_and" : "min", extreme(value), value.type());
      case "max", "bool_or" ->
          apply(call, isTruth ? "bool_or" : "max", extreme(value), value.type());
      case "bit_and", "bit_or" ->
          apply(call, call.function().name(), expressions.convert(value, type).sql(), type);
      case "sum" -> sum(call, value);
      case "avg" -> {
        // DuckDB averages exact numbers as doubles.
        Declined.unless(dialect.has(type) && type.isNumber() && !type.equals(Type.REAL));
        yield apply(call, "avg", expressions.convert(value, type).sql(), type);
      }
      default -> throw new Declined();
    };
  }

  private SqlText extreme(Term value) {
    // PostgreSQL orders these, but has no min or max of them.
    Declined.unless(
        dialect == Dialect.DUCKDB
            || !(value.type().equals(Type.UUID) || value.type().equals(Type.BYTEA)));
    return expressions.ordered(value);
  }

  private Term sum(AggregateCall call, Term value) {
    Type ours = call.column().type();
    Declined.unless(ours.isNumber() && !ours.equals(Type.REAL));
    Type type = dialect.has(ours) ? ours : Type.decimal(WIDEST_DECIMAL, value.type().scale());
    SqlText summand =
        ours.equals(Type.DOUBLE) ? expressions.convert(value, ours).sql() : value.sql();
    return new Term(dialect.cast(apply(call, "sum", summand, type).sql(), type), type);
  }

  private Term apply(AggregateCall call, String function, SqlText argument, Type type) {
    return apply(call, SqlText.of(function), argument, type);
  }

  private Term apply(AggregateCall call, SqlText function, SqlText argument, Type type) {
    SqlText sql = SqlText.of(call.distinct() ? "%s(DISTINCT %s)" : "%s(%s)", function, argument);
    if (call.filter().equals(Literal.TRUE)) {
      return new Term(sql, type);
    }
    // DuckDB computes the argument also on the rows that the filter drops.
    Declined.unless(call.arguments().stream().noneMatch(Expression::canFail));
    return new Term(
        SqlText.of("%s FILTER (WHERE %s)", sql, expressions.condition(call.filter())), type);
  }
}
