package dev.shardplan.catalyst.statistics;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.optional;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Range;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.catalyst.parts.SparkTypes;
import java.time.LocalDate;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.ColumnStat;
import org.jspecify.annotations.Nullable;

/** A column's statistics, in the form that a cluster state has. */
final class ColumnSummary {
  private static final int MOST_COMMON = 100;
  private static final int BUCKETS = 50;

  private ColumnSummary() {}

  static ObjectNode of(Attribute column, ColumnStat known, double rows) {
    ObjectNode json = Json.object();
    optional(known.distinctCount()).ifPresent(count -> json.put("distinct", count.doubleValue()));
    optional(known.nullCount())
        .ifPresent(
            count ->
                json.put("nullFraction", Math.min(1, count.doubleValue() / Math.max(1, rows))));
    optional(known.avgLen()).ifPresent(length -> json.put("avgWidth", Math.max(1, (Long) length)));
    Type type = SparkTypes.ours(column.dataType());
    optional(known.min())
        .flatMap(min -> SparkTypes.ourValue(min, type))
        .ifPresent(min -> json.set("min", Json.value(min, type)));
    optional(known.max())
        .flatMap(max -> SparkTypes.ourValue(max, type))
        .ifPresent(max -> json.set("max", Json.value(max, type)));
    return json;
  }

  static ObjectNode of(Attribute column, Sample sample, @Nullable Range<Long> stored) {
    Type type = SparkTypes.ours(column.dataType());
    List<Object> present = sample.values(column);
    double distinct = sample.distinct(column);
    ObjectNode json =
        Json.object()
            .put("distinct", Math.round(distinct))
            .put(
                "nullFraction",
                sample.size() == 0 ? 0 : 1 - (double) present.size() / sample.size())
            .put("avgWidth", Math.max(1, sample.averageWidth(column)));
    List<Object> values =
        present.stream().flatMap(value -> SparkTypes.ourValue(value, type).stream()).toList();
    boolean hasStoredRange = stored != null && (type.isInteger() || type.equals(Type.DATE));
    if (values.isEmpty() || !(hasStoredRange || sample.shows(column))) {
      return json;
    }
    List<Object> sorted = ImmutableList.sortedCopyOf(type::compare, values);
    List<Object> ends =
        stored == null || !hasStoredRange
            ? List.of(sorted.get(0), Iterables.getLast(sorted))
            : mapAll(
                List.of(stored.lowerEndpoint(), stored.upperEndpoint()),
                end -> type.isInteger() ? end : LocalDate.ofEpochDay(end));
    json.set("min", Json.value(ends.get(0), type));
    json.set("max", Json.value(ends.get(1), type));
    if (sample.shows(column)) {
      json.set(
          "histogram",
          Json.array(Sampler.evenly(sorted, BUCKETS + 1), bound -> Json.value(bound, type)));
      json.set(
          "mostCommon",
          Json.array(
              mostCommon(sorted, distinct),
              common ->
                  Json.object()
                      .put("fraction", (double) common.getCount() / sample.size())
                      .<ObjectNode>set("value", Json.value(common.getElement(), type))));
    }
    return json;
  }

  /**
   * All values if they are few; else those that are too frequent in the sample to be so by chance.
   */
  private static List<Multiset.Entry<Object>> mostCommon(List<Object> values, double distinct) {
    double even = values.size() / distinct;
    double least =
        distinct <= MOST_COMMON ? 0 : Math.max(even, 1) + 5 * Math.sqrt(Math.max(even, 1));
    return Multisets.copyHighestCountFirst(ImmutableMultiset.copyOf(values)).entrySet().stream()
        .limit(MOST_COMMON)
        .filter(common -> common.getCount() > least)
        .toList();
  }
}
