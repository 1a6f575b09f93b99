package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/**
 * A call of a table function, on one row.
 *
 * @param value the new column for what the function gives
 * @param position the new column that numbers the call's rows from 1
 * @param isOuter whether a call that gives no rows gives one of NULLs instead
 */
public record TableCall(
    TableFunction function,
    ImmutableList<Expression> arguments,
    Column value,
    Column position,
    boolean isOuter) {
  /** A call with new columns. */
  public static TableCall of(TableFunction function, List<Expression> arguments) {
    return new TableCall(
        function,
        ImmutableList.copyOf(arguments),
        new Column(function.name(), function.signature().resultType(arguments)),
        new Column("ordinality", Type.BIGINT),
        false);
  }

  public ImmutableList<Column> results() {
    return ImmutableList.of(value, position);
  }

  public TableCall asOuter() {
    return new TableCall(function, arguments, value, position, true);
  }

  public boolean canFail() {
    return !(function.body() instanceof Total);
  }

  /** The body of a function that raises no error, and whose rows always end. */
  @FunctionalInterface
  public interface Total extends TableFunction.Body {}

  public TableCall map(Mapping mapping) {
    return new TableCall(
        function,
        mapping.arguments(arguments),
        mapping.column(value),
        mapping.column(position),
        isOuter);
  }
}
