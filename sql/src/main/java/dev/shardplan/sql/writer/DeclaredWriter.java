package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Declaration;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** Writes calls of the functions that a cluster state declares, for a database that has them. */
final class DeclaredWriter {
  private final Dialect dialect;
  private final ExpressionWriter expressions;

  DeclaredWriter(Dialect dialect, ExpressionWriter expressions) {
    this.dialect = dialect;
    this.expressions = expressions;
  }

  Term write(Declaration function, List<Expression> arguments) {
    return result(function, SqlText.of("%s(%s)", name(function), arguments(function, arguments)));
  }

  SqlText name(Declaration function) {
    Declined.unless(function.sources().contains(Names.of(dialect)));
    return qualified(function.name());
  }

  SqlText arguments(Declaration function, List<Expression> arguments) {
    return SqlText.join(
        ", ",
        Streams.zip(arguments.stream(), function.parameters().stream(), this::argument).toList());
  }

  /** A value of the database's own type is carried as its text. */
  Term result(Declaration function, SqlText call) {
    Type type = function.result();
    Declined.unless(dialect.equates(type) || isDatabasesOwn(type));
    return new Term(dialect.cast(call, type), type);
  }

  static boolean isDatabasesOwn(Type type) {
    return type.kind() == Type.Kind.OPAQUE && !type.name().isEmpty();
  }

  /** In the declared type, by which the database picks among the functions of a name. */
  private SqlText argument(Expression value, Type type) {
    if (isDatabasesOwn(type)
        || (type.kind() == Type.Kind.ENUM && !dialect.has(type) && !type.name().isEmpty())) {
      return SqlText.of(
          "CAST(%s AS %s)",
          dialect.cast(expressions.carried(value).sql(), Type.VARCHAR), qualified(type.name()));
    }
    SqlText sql = expressions.write(value).sql();
    return dialect.equates(type) ? dialect.cast(sql, type) : sql;
  }

  private static SqlText qualified(String name) {
    return SqlText.join(".", mapAll(Splitter.on('.').splitToList(name), SqlText::name));
  }
}
