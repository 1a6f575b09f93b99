package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Predicate;

/** Reads columns with their statistics. Real statistics contradict each other, so they may. */
final class ColumnReader {
  /** The statistics that hold values of the column. */
  static final ImmutableList<String> VALUE_FIELDS =
      ImmutableList.of("min", "max", "histogram", "mostCommon");

  private ColumnReader() {}

  static void checkFields(JsonInput json) {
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
  }

  /** A column, whose type is the declared one as the table's context makes it. */
  static TableColumn read(JsonInput json, Type type, boolean isKey) {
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
        json.optional("guessed")
            .map(JsonInput::type)
            .filter(json.get("type").type()::equals)
            .isPresent());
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
    Function<JsonInput, Object> value = written -> value(written, loose);
    Function<JsonInput, ImmutableList<Object>> histogram =
        bounds -> ImmutableList.sortedCopyOf(type::compare, mapAll(bounds.items(), value));
    Function<JsonInput, ImmutableList<ColumnStatistics.CommonValue>> mostCommon =
        list -> mapAll(list.items(), common -> commonValue(common, loose));
    boolean isOrdered = type.isOrdered();
    return new ColumnStatistics(
        known.distinct(),
        known.nullFraction(),
        known.averageWidth(),
        statistic(json, "min", type, isOrdered, value).orElse(known.min()),
        statistic(json, "max", type, isOrdered, value).orElse(known.max()),
        statistic(json, "histogram", type, isOrdered, histogram).orElse(known.histogram()),
        statistic(json, "mostCommon", type, type.hasEquality(), mostCommon)
            .orElse(known.mostCommon()));
  }

  private static <T> Optional<T> statistic(
      JsonInput column, String field, Type type, boolean applies, Function<JsonInput, T> reader) {
    return column
        .optional(field)
        .filter(unused -> applies)
        .flatMap(json -> EarlierTypes.statistic(type, () -> reader.apply(json)));
  }

  private static ColumnStatistics.CommonValue commonValue(JsonInput json, Type type) {
    return new ColumnStatistics.CommonValue(
        value(json.allowing("value", "fraction").get("value"), type),
        fraction(json.get("fraction")));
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

  /** A rounded bound or listed value would put rows in the wrong shard. */
  static Object exactValue(JsonInput json, Type type) {
    Object value = value(json, type);
    if (!type.equal(value, value(json, type.unlimited()))) {
      throw json.error(json.node() + " has more digits than " + type);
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

  /** As {@link #positions}, for columns whose values are tested for equality. */
  static ImmutableList<Integer> key(JsonInput list, List<TableColumn> columns) {
    ImmutableList<Integer> positions = positions(list, mapAll(columns, TableColumn::name));
    positions.forEach(i -> checkKey(columns.get(i), Type::hasEquality, "equality", list));
    return positions;
  }

  static void checkKey(TableColumn column, Predicate<Type> has, String what, JsonInput place) {
    if (!has.test(column.type())) {
      throw place.error(
          "the column \"%s\" cannot be this key: %s values have no %s"
              .formatted(column.name(), column.type(), what));
    }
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
