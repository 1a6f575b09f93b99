package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A change to the columns and expressions that an operator holds.
 *
 * @param columnChange applies where only a column can stand, such as an output or a sort key
 */
public record Mapping(
    UnaryOperator<Column> columnChange, UnaryOperator<Expression> expressionChange) {
  public static final Mapping IDENTITY = ofExpressions(UnaryOperator.identity());

  public static Mapping ofExpressions(UnaryOperator<Expression> change) {
    return new Mapping(UnaryOperator.identity(), change);
  }

  /** Replaces columns by others wherever they stand. */
  public static Mapping renaming(Map<Column, Column> replacements) {
    return new Mapping(
        column -> replacements.getOrDefault(column, column),
        expression -> expression.substitute(replacements));
  }

  public Column column(Column column) {
    return columnChange.apply(column);
  }

  public Expression expression(Expression expression) {
    return expressionChange.apply(expression);
  }

  public ImmutableList<Column> columns(List<Column> columns) {
    return mapAll(columns, columnChange);
  }

  public ImmutableList<Expression> expressions(List<Expression> expressions) {
    return mapAll(expressions, expressionChange);
  }

  /** The arguments of an aggregate, whose overload rests on their types. */
  ImmutableList<Expression> arguments(List<Expression> arguments) {
    return mapAll(arguments, argument -> Typing.asWideAs(argument, expression(argument)));
  }

  public ImmutableList<SortKey> order(List<SortKey> keys) {
    return mapAll(
        keys, key -> new SortKey(column(key.column()), key.descending(), key.nullsFirst()));
  }
}
