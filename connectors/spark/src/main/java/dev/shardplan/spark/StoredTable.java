package dev.shardplan.spark;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.cluster.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A source that Spark's executors may be able to read themselves. */
interface StoredTable {
  /** Rows that are all stored with the same types. */
  record Part(LogicalPlan relation, Map<Column, StoredColumn> columns) {
    StoredColumn column(Column column) {
      return requireNonNull(columns.get(column));
    }
  }

  /**
   * One or more parts that hold all rows which pass the filter. Empty if the driver must read.
   *
   * @param positions where each column that is read stands among the declared ones
   */
  Optional<List<Part>> parts(
      List<TableColumn> declared, Map<Column, Integer> positions, Expression filter);
}
