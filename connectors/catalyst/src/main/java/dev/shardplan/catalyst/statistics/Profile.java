package dev.shardplan.catalyst.statistics;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Range;
import dev.shardplan.algebra.json.Json;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.ColumnStat;
import org.jspecify.annotations.Nullable;

/** What is known of one {@link Input}'s rows. Its columns are found by their names. */
public final class Profile {
  private final double rows;
  private final @Nullable Sample sample;
  private final Function<Attribute, ObjectNode> summarize;
  private final Map<String, ObjectNode> summaries = new ConcurrentHashMap<>();

  private Profile(double rows, @Nullable Sample sample, Function<Attribute, ObjectNode> summarize) {
    this.rows = rows;
    this.sample = sample;
    this.summarize = summarize;
  }

  static Profile declared(double rows, Map<String, ColumnStat> columns) {
    return new Profile(
        rows,
        null,
        column ->
            columns.containsKey(column.name())
                ? ColumnSummary.of(column, columns.get(column.name()), rows)
                : Json.object());
  }

  static Profile sampled(Sample sample, Map<String, Range<Long>> ranges) {
    return new Profile(
        sample.tableRows(),
        sample,
        column ->
            sample.has(column)
                ? ColumnSummary.of(column, sample, ranges.get(column.name()))
                : Json.object());
  }

  public double rows() {
    return rows;
  }

  public Optional<Sample> sample() {
    return Optional.ofNullable(sample);
  }

  /**
   * The statistics of a column of a cluster state, without its name and type. Nobody may change
   * them.
   */
  public ObjectNode summaryOf(Attribute column) {
    return summaries.computeIfAbsent(column.name(), unused -> summarize.apply(column));
  }
}
