package dev.shardplan.substrait;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Comparison.Comparator;

/** Our names, and Substrait's for the same things. */
final class Vocabulary {
  static final ImmutableBiMap<Comparator, String> COMPARISONS =
      ImmutableBiMap.of(
          Comparator.EQ,
          "equal",
          Comparator.NEQ,
          "not_equal",
          Comparator.LT,
          "lt",
          Comparator.LTE,
          "lte",
          Comparator.GT,
          "gt",
          Comparator.GTE,
          "gte",
          Comparator.NOT_DISTINCT,
          "is_not_distinct_from",
          Comparator.DISTINCT,
          "is_distinct_from");

  static final ImmutableBiMap<String, String> OPERATORS =
      ImmutableBiMap.of(
          "+", "add", "-", "subtract", "*", "multiply", "/", "divide", "%", "modulus");

  /** The functions from doubles to a double that have one name in both. */
  static final ImmutableSet<String> ON_DOUBLES =
      ImmutableSet.of(
          "sqrt", "exp", "ln", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "atan2",
          "sinh", "cosh", "tanh", "degrees", "radians");

  static final ImmutableBiMap<String, String> DATE_FIELDS =
      ImmutableBiMap.<String, String>builder()
          .put("year", "year")
          .put("isoyear", "iso_year")
          .put("quarter", "quarter")
          .put("month", "month")
          .put("week", "iso_week")
          .put("day", "day")
          .put("doy", "day_of_year")
          .put("isodow", "monday_day_of_week")
          .put("dow", "sunday_day_of_week")
          .put("hour", "hour")
          .put("minute", "minute")
          .buildOrThrow();

  private Vocabulary() {}
}
