package dev.shardplan.cost.rows;

import com.google.common.collect.Range;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.type.NumberLine;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is expected of an operator's output.
 *
 * @param columns an estimate for each column; the map is never changed
 * @param isGuess whether the size rests on a table of unknown size, and so may be far larger
 * @param sample what is left of a table's sample, as long as the rows are that table's
 */
public record RelationEstimate(
    double rows,
    Map<Column, ColumnEstimate> columns,
    boolean isGuess,
    @Nullable SampledRows sample) {
  /** Keeps the prices of huge products finite, and so comparable. */
  static final double MOST_ROWS = 1e60;

  public RelationEstimate(double rows, Map<Column, ColumnEstimate> columns, boolean isGuess) {
    this(rows, columns, isGuess, null);
  }

  /** The estimate of a column or, if there is none, a cautious one. */
  public ColumnEstimate column(Column column) {
    ColumnEstimate estimate = columns.get(column);
    return estimate != null ? estimate : ColumnEstimate.unknown(column.type(), rows);
  }

  /** The bytes of a row with these columns. */
  public double width(Collection<Column> of) {
    double width = 0;
    for (Column column : of) {
      width += column(column).width();
    }
    return width;
  }

  /** These rows under other columns, each of which shows a source. */
  public RelationEstimate renamed(List<Column> sources, List<Column> outputs) {
    Map<Column, ColumnEstimate> shown = new HashMap<>();
    for (int i = 0; i < outputs.size(); i++) {
      shown.put(outputs.get(i), column(sources.get(i)));
    }
    return new RelationEstimate(rows, shown, isGuess, sample);
  }

  /** From where to where an expression's values are expected on their {@link NumberLine}. */
  public Optional<Range<Double>> span(Expression value) {
    ValueDistribution values = ExpressionEstimates.of(value, this).distribution();
    DoubleSummaryStatistics places =
        Stream.concat(values.bounds().stream(), values.common().stream())
            .mapToDouble(NumberLine::position)
            .filter(Double::isFinite)
            .summaryStatistics();
    return places.getMin() < places.getMax()
        ? Optional.of(Range.closed(places.getMin(), places.getMax()))
        : Optional.empty();
  }

  /** So many of these rows, drawn at random. */
  public RelationEstimate sampled(double fewer) {
    Map<Column, ColumnEstimate> left = new HashMap<>(columns);
    left.replaceAll((column, before) -> before.sampled(rows, fewer / rows));
    return new RelationEstimate(fewer, left, isGuess);
  }

  public RelationEstimate withRows(double other) {
    return new RelationEstimate(other, columns, isGuess, sample);
  }

  /** How many different combinations of values the columns have, NULL counted as a value. */
  public double groups(Collection<Column> keys) {
    // The columns of one table cannot have more combinations than the table has rows.
    Map<ColumnEstimate.Origin, Double> byOrigin = new LinkedHashMap<>();
    double largest = 1;
    for (Column key : keys) {
      largest = Math.max(largest, values(column(key)));
    }
    for (Column key : sample == null ? keys : sample.withoutDetermined(keys)) {
      ColumnEstimate column = column(key);
      byOrigin.merge(
          column.origin(),
          values(column),
          (a, b) -> Math.min(a * b, Math.max(column.origin().rows(), Math.max(a, b))));
    }
    double combinations = 1;
    for (double values : byOrigin.values()) {
      combinations = Math.min(MOST_ROWS, combinations * values);
    }
    return Math.min(rows, Math.max(largest, -combinations * Math.expm1(-rows / combinations)));
  }

  private static double values(ColumnEstimate column) {
    return Math.max(1, column.distinct() + (column.nullFraction() > 0 ? 1 : 0));
  }

  static double bounded(double rows) {
    return rows < 1 ? 1 : rows < MOST_ROWS ? rows : MOST_ROWS;
  }
}
