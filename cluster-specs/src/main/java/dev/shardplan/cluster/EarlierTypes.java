package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the states open that were written while {@code uuid}, {@code bytea}, {@code json} and
 * {@code jsonb} named an opaque value, and {@code real} a double. Such a column took any text or
 * any double, and a key was hashed as whatever object its source gave.
 */
final class EarlierTypes {
  private static final Type JSON = Type.parse("json");
  private static final Set<Type> RENAMED =
      Set.of(Type.UUID, Type.BYTEA, JSON, Type.JSONB, Type.REAL);

  /** Their readers choose the objects of an opaque column, and no longer choose the same. */
  private static final Set<String> OUR_CONNECTORS = Set.of("file", "jdbc");

  private EarlierTypes() {}

  /** A statistic, or nothing if it holds a value that only the type's earlier meaning had. */
  static <T> Optional<T> statistic(Type type, Supplier<T> reader) {
    return RENAMED.contains(type) ? attempt(reader) : Optional.of(reader.get());
  }

  private static <T> Optional<T> attempt(Supplier<T> reader) {
    try {
      return Optional.of(reader.get());
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }

  /** The declared type or, if the state's own rows, bounds or keys rule that out, the earlier. */
  static Type typeOf(JsonInput table, int position, JsonInput column) {
    Type declared = column.get("type").type();
    if (!RENAMED.contains(declared)) {
      return declared;
    }
    String name = Names.fold(column.get("name").name());
    Type earlier = declared.equals(Type.REAL) ? Type.DOUBLE : Type.VARCHAR;
    if (declared.equals(JSON)) {
      return isKey(table, name) ? earlier : declared;
    }
    List<JsonInput> bounds = declared.equals(Type.REAL) ? bounds(table, name) : List.of();
    List<JsonInput> cells =
        sources(table).flatMap(EarlierTypes::inlineRows).flatMap(row -> at(row, position)).toList();
    boolean isEarlier =
        (distinct(cells, declared).isEmpty() && distinct(cells, earlier).isPresent())
            || distinct(bounds, declared).orElse(0L) < distinct(bounds, earlier).orElse(0L);
    return isEarlier ? earlier : declared;
  }

  /** How many different values these are, if all are of the type. */
  private static Optional<Long> distinct(List<JsonInput> values, Type type) {
    return attempt(
        () ->
            values.stream()
                .map(value -> value.value(type))
                .filter(Objects::nonNull)
                .map(type::key)
                .distinct()
                .count());
  }

  private static boolean isKey(JsonInput table, String column) {
    return names(table, "primaryKey").contains(column)
        || Stream.concat(table.optional("placement").stream(), table.list("foreignKeys").stream())
            .anyMatch(key -> names(key, "columns").contains(column));
  }

  private static List<String> names(JsonInput owner, String field) {
    return mapAll(owner.list(field), name -> Names.fold(name.text()));
  }

  private static List<JsonInput> bounds(JsonInput table, String column) {
    return table.optional("placement").stream()
        .flatMap(
            placement -> {
              int position = names(placement, "columns").indexOf(column);
              return placement.list("bounds").stream().flatMap(bound -> at(bound, position));
            })
        .toList();
  }

  private static Stream<JsonInput> sources(JsonInput table) {
    return Stream.concat(
            Stream.of(table),
            table.optional("placement").stream()
                .flatMap(placement -> placement.list("shards").stream()))
        .flatMap(owner -> owner.optional("source").stream());
  }

  private static Stream<JsonInput> inlineRows(JsonInput source) {
    JsonNode type = source.node().path("type");
    return Names.fold(type.asText()).equals("inline") ? source.list("rows").stream() : Stream.of();
  }

  private static Stream<JsonInput> at(JsonInput list, int position) {
    List<JsonInput> items = list.items();
    return position >= 0 && position < items.size() ? Stream.of(items.get(position)) : Stream.of();
  }

  /**
   * Whether a shard's own source may hold rows that another reading of the key put there. Only
   * inline rows can be looked at, since planning opens no source.
   */
  static boolean mayMisplaceRows(Placement placement, List<TableColumn> columns, JsonInput table) {
    if (!placement.locatesRows() || placement.locator() != null || placement.shards().size() == 1) {
      return false;
    }
    List<JsonInput> written = table.get("columns").items();
    List<Type> declared = mapAll(placement.columns(), i -> written.get(i).get("type").type());
    boolean isRenamed = declared.stream().anyMatch(RENAMED::contains);
    return IntStream.range(0, placement.shards().size())
        .anyMatch(
            shard -> {
              Source source = placement.shards().get(shard).source();
              if (source == null) {
                return false;
              }
              if (source.type().equals("inline")) {
                return isRenamed
                    && !inlineRows(source.json())
                        .allMatch(row -> liesIn(shard, row, placement, columns));
              }
              return isRenamed
                  || (declared.contains(Type.OPAQUE) && OUR_CONNECTORS.contains(source.type()));
            });
  }

  /** A row that cannot be read is reported when the table is. */
  private static boolean liesIn(
      int shard, JsonInput row, Placement placement, List<TableColumn> columns) {
    List<JsonInput> cells = row.items();
    return cells.size() != columns.size()
        || attempt(
                () -> {
                  List<@Nullable Object> key = new ArrayList<>();
                  placement
                      .columns()
                      .forEach(i -> key.add(cells.get(i).value(columns.get(i).type())));
                  return placement.shardOf(key) == shard;
                })
            .orElse(true);
  }
}
