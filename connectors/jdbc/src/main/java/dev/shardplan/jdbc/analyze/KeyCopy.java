package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.sql.writer.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some columns of all of a table's rows in the scratch database, which spills what it cannot hold.
 * They are named k0, k1 and so on, beside "shard", and are equal there just when their values are.
 */
final class KeyCopy implements AutoCloseable {
  private static final int LONGEST_SHOWN = 80;

  /** So many rows or keys are at fault, and this key is the first of them. */
  record Faults(long count, String key) {}

  private final TableParts parts;
  private final List<Integer> columns;
  private final Scratch scratch;
  private final String name;
  private final String keys;

  /** Each column is compared in the type that is given for it. */
  KeyCopy(TableParts parts, List<Integer> columns, List<Type> types) {
    this.parts = parts;
    this.columns = columns;
    scratch = parts.scratch;
    keys = IntStream.range(0, columns.size()).mapToObj(i -> "k" + i).collect(joining(", "));
    List<String> stored =
        concat(mapAll(types, type -> type.isInteger() ? "bigint" : "text"), List.of("integer"));
    name =
        scratch.create(
            IntStream.range(0, stored.size())
                .mapToObj(i -> (i < types.size() ? "k" + i : "shard") + " " + stored.get(i))
                .toList());
    if (parts.areAll("file", "jdbc")) {
      parts.forEach(part -> copy(part, types, stored));
    } else {
      scratch.append(
          name,
          stored,
          rows ->
              parts.forEachKey(
                  columns, (shard, key) -> rows.accept(cells(texts(key), types, shard))));
    }
  }

  private void copy(TableParts.Part part, List<Type> types, List<String> stored) {
    boolean needsNoReading = types.stream().allMatch(KeyCopy::isCopiedAsItIs);
    SqlText query =
        SqlText.of(
            "SELECT %s, " + part.shard() + " FROM %s",
            SqlText.join(
                ", ",
                mapAll(
                    columns,
                    column ->
                        needsNoReading
                            ? SqlText.of("c" + column)
                            : part.text(column, type(column)))),
            part.from());
    if (needsNoReading) {
      scratch.copy(part.source(), query, name, stored);
    } else {
      scratch.append(
          name,
          stored,
          rows ->
              part.source().forEach(query, row -> rows.accept(cells(row, types, part.shard()))));
    }
  }

  /** Whether all sources give one and the same text for equal values. */
  private static boolean isCopiedAsItIs(Type type) {
    return type.isInteger() || type.isText() || type.equals(Type.UUID);
  }

  private Type type(int column) {
    return parts.table.columns().get(column).type();
  }

  static KeyCopy of(TableParts parts, List<Integer> columns) {
    return new KeyCopy(parts, columns, typesOf(parts.table, columns));
  }

  static List<Type> typesOf(ClusterTable table, List<Integer> columns) {
    return mapAll(columns, column -> table.columns().get(column).type());
  }

  /** The types in which two keys are compared, if they can be. */
  static Optional<List<Type>> commonTypes(List<Type> one, List<Type> other) {
    List<Type> common =
        IntStream.range(0, Math.min(one.size(), other.size()))
            .mapToObj(i -> one.get(i).commonWith(other.get(i)))
            .flatMap(Optional::stream)
            .filter(Type::hasEquality)
            .toList();
    return Optional.of(common).filter(all -> all.size() == Math.max(one.size(), other.size()));
  }

  private List<@Nullable String> texts(List<@Nullable Object> key) {
    List<@Nullable String> texts = new ArrayList<>(key.size());
    for (Object value : key) {
      texts.add(value == null ? null : type(columns.get(texts.size())).toText(value));
    }
    return texts;
  }

  private List<@Nullable String> cells(
      List<? extends @Nullable String> key, List<Type> types, int shard) {
    List<@Nullable String> cells = new ArrayList<>(types.size() + 1);
    for (int i = 0; i < types.size(); i++) {
      String text = key.get(i);
      cells.add(
          text == null || isCopiedAsItIs(types.get(i))
              ? text
              : keyText(text, type(columns.get(i)), types.get(i)));
    }
    cells.add(Integer.toString(shard));
    return cells;
  }

  private static String keyText(String text, Type own, Type compared) {
    try {
      Object value = own.fromText(text);
      return compared.keyText(
          own.equals(compared) ? value : Casts.cast(value, compared.unlimited()));
    } catch (EvaluationException | InvalidInputException e) {
      // Such as the date 'infinity', which is equal only to itself.
      return text;
    }
  }

  /** The keys without a NULL that more than one row has. */
  Optional<Faults> repeated() {
    return faults(
        "SELECT %s FROM %s WHERE COLUMNS(*) IS NOT NULL GROUP BY %1$s HAVING count(*) > 1"
            .formatted(keys, name));
  }

  /** The keys that more than one row of one shard has. */
  Optional<Faults> repeatedInAShard() {
    return faults(
        "SELECT %s FROM %s GROUP BY %1$s, shard HAVING count(*) > 1".formatted(keys, name));
  }

  /** The keys that lie in more than one shard. */
  Optional<Faults> scattered() {
    return faults(
        "SELECT %s FROM %s GROUP BY %1$s HAVING min(shard) < max(shard)".formatted(keys, name));
  }

  /** The keys that the other table has in another shard. */
  Optional<Faults> apartFrom(KeyCopy other) {
    return faults(
        """
        SELECT DISTINCT %s FROM (SELECT DISTINCT * FROM %s) own
        JOIN (SELECT DISTINCT * FROM %s) other USING (%1$s) WHERE own.shard <> other.shard"""
            .formatted(keys, name, other.name));
  }

  /** The rows whose key has no NULL, and is not among the other's. */
  Optional<Faults> missingFrom(KeyCopy other) {
    return faults(
        "SELECT %s FROM (FROM %s WHERE COLUMNS(*) IS NOT NULL) ANTI JOIN %s USING (%1$s)"
            .formatted(keys, name, other.name));
  }

  private Optional<Faults> faults(String query) {
    return scratch
        .list(
            "SELECT count(*), left(min(concat_ws(', ', %s)), %s) FROM (%s) HAVING count(*) > 0"
                .formatted(keys, LONGEST_SHOWN, query),
            row -> new Faults(row.getLong(1), row.getString(2)))
        .stream()
        .findFirst();
  }

  @Override
  public void close() {
    scratch.execute("DROP TABLE " + name);
  }
}
