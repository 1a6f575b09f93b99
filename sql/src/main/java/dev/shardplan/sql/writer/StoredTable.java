package dev.shardplan.sql.writer;

import dev.shardplan.algebra.expression.Comparison;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * How a database reads one table.
 *
 * @param from what stands after FROM
 * @param column the value of the column at a position: in its declared type if the dialect {@link
 *     Dialect#equates} that, and otherwise as the type's text. Text has no padding, and a collation
 *     under which only the same characters are equal. A number or an opaque value may also stay as
 *     it is stored, and PostgreSQL's enum may be its label.
 */
public record StoredTable(SqlText from, IntFunction<SqlText> column, Lookup lookup) {
  /** Lets an index serve a comparison, where a column's value is computed from what is stored. */
  @FunctionalInterface
  public interface Lookup {
    /**
     * A condition on what is stored, which holds at least where the column compares so with one of
     * the values.
     */
    Optional<SqlText> narrow(int position, Comparison.Comparator comparator, List<Object> values);
  }

  public StoredTable(SqlText from, IntFunction<SqlText> column) {
    this(from, column, (position, comparator, values) -> Optional.empty());
  }
}
