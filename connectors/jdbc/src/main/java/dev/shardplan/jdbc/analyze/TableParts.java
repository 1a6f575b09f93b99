package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sources that hold a table's rows: one, or one for each shard. */
final class TableParts {
  /**
   * One source, opened, with what stands after FROM and each column as {@code c0}, {@code c1}...
   */
  record Part(int shard, SourceConnection source, SqlText from) {
    long count(String what) {
      return Long.parseLong(
          source.rows(SqlText.of("SELECT " + what + " FROM %s", from)).get(0).get(0));
    }

    /** A column's values in the text form of its type. */
    SqlText text(int column, Type type) {
      return SqlText.of(
          type.equals(Type.BYTEA) && source.dialect() == Dialect.DUCKDB
              ? "('\\x' || hex(c" + column + "))"
              : "CAST(c" + column + " AS text)");
    }
  }

  final ClusterTable table;
  final Scratch scratch;

  /** Empty if the rows are nowhere. */
  final List<Source> sources;

  /** To inspect a folder is to read the footer of each file, so that is done once. */
  private final Map<ObjectNode, SqlText> inspected = new HashMap<>();

  TableParts(ClusterTable table, Scratch scratch) {
    this.table = table;
    this.scratch = scratch;
    int parts = table.source().isPresent() ? 1 : table.placement().shards().size();
    List<Source> given =
        IntStream.range(0, parts).boxed().flatMap(i -> table.sourceOf(i).stream()).toList();
    sources = given.size() == parts ? given : List.of();
  }

  boolean areAll(String... types) {
    return !sources.isEmpty()
        && sources.stream().allMatch(source -> List.of(types).contains(source.type()));
  }

  boolean areFiles() {
    return areAll("file");
  }

  List<ObjectNode> json() {
    return mapAll(sources, source -> (ObjectNode) source.json().node());
  }

  void forEach(Consumer<Part> action) {
    forEach(json(), action);
  }

  /** Opens one source at a time, since a table may have more shards than a process has sockets. */
  void forEach(List<ObjectNode> places, Consumer<Part> action) {
    for (int shard = 0; shard < places.size(); shard++) {
      try (SourceConnection source = scratch.open(places.get(shard), table.name())) {
        action.accept(
            new Part(
                shard, source, inspected.computeIfAbsent(places.get(shard), json -> from(source))));
      }
    }
  }

  private SqlText from(SourceConnection source) {
    StoredTable stored = source.inspect(table.columns());
    return SqlText.of(
        "(SELECT %s FROM %s) AS part",
        SqlText.join(
            ", ",
            IntStream.range(0, table.columns().size())
                .mapToObj(i -> SqlText.of("%s AS c" + i, stored.column().apply(i)))
                .toList()),
        stored.from());
  }

  /** Streams some columns of each row, with its shard, as the values that a query would get. */
  void forEachKey(List<Integer> columns, BiConsumer<Integer, List<@Nullable Object>> action) {
    ScanRequest request =
        new ScanRequest(ImmutableList.sortedCopyOf(columns), ImmutableList.of(), ImmutableMap.of());
    for (int i = 0; i < sources.size(); i++) {
      Integer shard = i;
      ScannableTable source = requireNonNull(sources.get(i).table());
      try (Stream<@Nullable Object[]> rows =
          source instanceof FilterableTable narrow ? narrow.scan(request) : source.scan()) {
        rows.forEach(
            row -> {
              List<@Nullable Object> key = new ArrayList<>(columns.size());
              columns.forEach(column -> key.add(row[column]));
              action.accept(shard, key);
            });
      }
    }
  }
}
