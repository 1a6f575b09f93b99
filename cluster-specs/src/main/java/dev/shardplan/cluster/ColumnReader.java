package dev.shardplan.cluster;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

/** Reads columns with their statistics. Real statistics contradict each other, so they may. */
final class ColumnReader {
  /** The statistics that hold values of the column. */
  static final ImmutableList<String> VALUE_FIELDS =
      ImmutableList.of("min", "max", "histogram", "mostCommon");

  private ColumnReader() {}

  static TableColumn read(JsonInput json, boolean isKey) {
    json.allowing(
        "name",
        "type",
        "guessed",
        "nullable",
        "distinct",
        "nullFraction",
        "avgWidth",
        "min",
        "max",
        "histogram",
        "mostCommon");
    Type type = json.get("type").type();
    if (isKey && json.flag("nullable", false)) {
      throw json.get("nullable").error("a column of the primary key cannot be nullable");
    }
    ColumnStatistics counts =
        new ColumnStatistics(
            amount(json, "distinct"),
            json.has("nullFraction")
                ? OptionalDouble.of(fraction(json.get("nullFraction")))
                : OptionalDouble.empty(),
            amount(json, "avgWidth"),
            null,
            null,
            ImmutableList.of(),
            ImmutableList.of());
    return new TableColumn(
        json.get("name").name(),
        type,
        json.flag("nullable", !isKey),
        withValues(counts, json, type),
        json.optional("guessed").map(JsonInput::type).filter(type::equals).isPresent());
  }

  /** The column, with those of the {@link #VALUE_FIELDS} that are given in place of its own. */
  static TableColumn refine(TableColumn column, JsonInput json) {
    json.allowing("name", "min", "max", "histogram", "mostCommon");
    return new TableColumn(
        column.name(),
        column.type(),
        column.nullable(),
        withValues(column.statistics(), json, column.type()),
        column.isGuessed());
  }

  private static ColumnStatistics withValues(ColumnStatistics known, JsonInput json, Type type) {
    Type loose = loosened(type);
    Function<String, Optional<Object>> bound =
        field ->
            json.optional(field)
                .filter(unused -> type.isOrdered())
                .map(value -> value(value, loose));
    return new ColumnStatistics(
        known.distinct(),
        known.nullFraction(),
        known.averageWidth(),
        bound.apply("min").orElse(known.min()),
        bound.apply("max").orElse(known.max()),
        type.isOrdered() && json.has("histogram")
            ? ImmutableList.sortedCopyOf(
                Values.ORDER, mapAll(json.list("histogram"), value -> value(value, loose)))
            : known.histogram(),
        json.has("mostCommon")
            ? mapAll(
                json.list("mostCommon"),
                common ->
                    new ColumnStatistics.CommonValue(
                        value(common.allowing("value", "fraction").get("value"), loose),
                        fraction(common.get("fraction"))))
            : known.mostCommon());
  }

  /** A statistic may lie outside what the column can hold. */
  static Type loosened(Type type) {
    return type.isInteger() ? Type.BIGINT : type.unlimited();
  }

  static Object value(JsonInput json, Type type) {
    Object value = json.value(type);
    if (value == null) {
      throw json.error("expected a value of type " + type + ", but found null");
    }
    return value;
  }

  static OptionalDouble amount(JsonInput owner, String field) {
    return owner.has(field)
        ? OptionalDouble.of(Quantity.plain(owner.get(field)))
        : OptionalDouble.empty();
  }

  private static double fraction(JsonInput json) {
    if (json.amount() > 1) {
      throw json.error("expected a fraction from 0 to 1, but found " + json.node());
    }
    return json.amount();
  }

  /** The positions of the listed columns: at least one, and none twice. */
  static ImmutableList<Integer> positions(JsonInput list, List<String> columns) {
    List<String> folded = mapAll(columns, Names::fold);
    ImmutableList<Integer> positions =
        mapAll(
            list.items(),
            name -> {
              int position = folded.indexOf(Names.fold(name.text()));
              if (position < 0) {
                throw name.error(Names.unknown("column", name.text(), columns));
              }
              return position;
            });
    if (positions.isEmpty() || ImmutableSet.copyOf(positions).size() < positions.size()) {
      throw list.error("expected one or more different columns");
    }
    return positions;
  }
}
