package dev.shardplan.optimizer.physical;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.cost.rows.RelationEstimate;
import java.util.List;

/** The columns and the expected size of what an operator gives. */
public record Output(ImmutableList<Column> columns, double rows, double width) {
  public static Output of(List<Column> columns, RelationEstimate estimate) {
    return new Output(ImmutableList.copyOf(columns), estimate.rows(), estimate.width(columns));
  }

  public Output withRows(double other) {
    return new Output(columns, other, width);
  }
}
