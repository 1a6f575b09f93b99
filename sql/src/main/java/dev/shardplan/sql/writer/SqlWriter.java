package dev.shardplan.sql.writer;

import static dev.shardplan.sql.writer.Declined.attempt;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Writes SQL that gives the very values that Shardplan would, and declines whatever would come out
 * otherwise. Names are quoted and constants are parameters.
 */
public record SqlWriter(Dialect dialect) {
  /** Whether {@link #scan} can apply this condition to a table's columns. */
  public boolean takes(Expression condition) {
    return attempt(
            () ->
                new ExpressionWriter(
                        dialect, column -> new Term(SqlText.name(column.name()), column.type()))
                    .condition(condition))
        .isPresent();
  }

  /** An expression, given the SQL of each column. Text columns are as in {@link StoredTable}. */
  public Optional<SqlText> expression(Expression expression, Function<Column, SqlText> columns) {
    return attempt(
        () ->
            new ExpressionWriter(dialect, column -> new Term(columns.apply(column), column.type()))
                .write(expression)
                .sql());
  }

  /** A query for the outputs of those rows of a table that pass a filter. */
  public Optional<SqlText> scan(
      StoredTable table, Map<Column, Integer> positions, Expression filter, List<Column> outputs) {
    return attempt(
        () -> {
          QueryWriter writer = new QueryWriter(dialect, other -> table);
          return writer.select(writer.scan(table, positions, filter), outputs);
        });
  }

  /**
   * A query for the root's columns, from a tree of scans, filters, projections, joins and
   * aggregates, sorts and limits. A limit counts in the order of a sort that it stands right on.
   * The rows come in any order.
   */
  public Optional<SqlText> subplan(PhysicalNode root, Function<Table, StoredTable> tables) {
    return attempt(
        () -> {
          QueryWriter writer = new QueryWriter(dialect, tables);
          return writer.select(writer.write(root), root.columns());
        });
  }

  /** As {@link #subplan}, for a tree with parameters. */
  public Optional<SqlTemplate> template(PhysicalNode root, Function<Table, StoredTable> tables) {
    return subplan(root, tables).map(SqlTemplate::new);
  }
}
