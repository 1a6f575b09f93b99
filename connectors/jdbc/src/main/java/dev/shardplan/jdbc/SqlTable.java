package dev.shardplan.jdbc;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.SqlWriter;
import dev.shardplan.sql.writer.StoredTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that is read by SQL. What can be pushed down follows from the declared types alone; the
 * query is written when it is run, once the stored names and types are known.
 */
final class SqlTable implements TranslatableTable {
  private static final StoredTable UNOPENED =
      new StoredTable(SqlText.name("table"), position -> SqlText.name("column"));

  private final Database database;
  private final List<Database> copies;
  private final Storage storage;
  private final ImmutableList<Table.Attribute> columns;
  private final SqlWriter writer;

  private SqlTable(
      Database database,
      List<Database> others,
      Storage storage,
      ImmutableList<Table.Attribute> columns) {
    this.database = database;
    this.copies =
        concat(List.of(database), others).stream()
            .flatMap(copy -> copy.copies().stream())
            .distinct()
            .toList();
    this.storage = storage;
    this.columns = columns;
    this.writer = new SqlWriter(database.dialect());
  }

  /** The table, offering no more than the source's {@code level}. */
  static ScannableTable of(
      Database database, Storage storage, SourceDefinition source, TableLevel byDefault) {
    return of(database, List.of(), storage, source, byDefault);
  }

  /** Likewise, for a table that other databases hold too. */
  static ScannableTable of(
      Database database,
      List<Database> others,
      Storage storage,
      SourceDefinition source,
      TableLevel byDefault) {
    SqlTable table = new SqlTable(database, others, storage, source.columns());
    return switch (source
        .json()
        .optional("level")
        .map(level -> level.choice("level", TableLevel.class))
        .orElse(byDefault)) {
      case SCANNABLE -> new RowsOnly(table::scan, database);
      case FILTERABLE -> new FiltersOnly(table);
      case TRANSLATABLE -> table;
    };
  }

  Storage storage() {
    return storage;
  }

  @Override
  public Object database() {
    return database;
  }

  @Override
  public boolean takesLimits() {
    return true;
  }

  @Override
  public boolean takes(Expression condition, Map<Column, Integer> positions) {
    return writer.takes(condition);
  }

  @Override
  public Object snapshotKey() {
    return database;
  }

  @Override
  public Stream<@Nullable Object[]> scan() {
    return alone(this::scan);
  }

  @Override
  public Stream<@Nullable Object[]> scan(Snapshots snapshots) {
    return scan(
        new ScanRequest(
            IntStream.range(0, columns.size()).boxed().collect(toImmutableList()),
            ImmutableList.of(),
            ImmutableMap.of()),
        snapshots);
  }

  @Override
  public Stream<@Nullable Object[]> scan(ScanRequest request) {
    return alone(snapshots -> scan(request, snapshots));
  }

  @Override
  public Stream<@Nullable Object[]> scan(ScanRequest request, Snapshots snapshots) {
    return rows(reading(request, "", /* isAnswer= */ true), snapshots);
  }

  @Override
  public Stream<@Nullable Object[]> peek(ScanRequest request, int rows, Snapshots snapshots) {
    return rows(reading(request, " LIMIT " + rows, /* isAnswer= */ false), snapshots);
  }

  private Stream<@Nullable Object[]> rows(DatabaseSnapshot.Read read, Snapshots snapshots) {
    return snapshots.of(database, DatabaseSnapshot.class, DatabaseSnapshot::new).rows(read);
  }

  /** A scan that is part of no query has a snapshot of its own. */
  private static Stream<@Nullable Object[]> alone(
      Function<Snapshots, Stream<@Nullable Object[]>> scan) {
    Snapshots snapshots = new Snapshots();
    try {
      return scan.apply(snapshots).onClose(snapshots::close);
    } catch (RuntimeException e) {
      snapshots.close();
      throw e;
    }
  }

  private DatabaseSnapshot.Read reading(ScanRequest request, String limit, boolean isAnswer) {
    Expression filter = Junction.and(request.filters());
    Map<Column, Integer> read =
        new LinkedHashMap<>(Maps.filterKeys(request.positions(), filter.columns()::contains));
    Map<Integer, Column> byPosition = new HashMap<>();
    read.forEach((column, position) -> byPosition.put(position, column));
    List<Column> outputs = new ArrayList<>();
    for (int position : request.wanted()) {
      Column column =
          byPosition.getOrDefault(
              position, new Column(columns.get(position).name(), columns.get(position).type()));
      read.put(column, position);
      outputs.add(column);
    }
    return new DatabaseSnapshot.Read(
        copies,
        storage.toString(),
        copy ->
            SqlText.of(
                "%s" + limit,
                writer
                    .scan(copy.inspect(storage, columns, request), read, filter, outputs)
                    .orElseThrow()),
        new RowReader(outputs, request.wanted(), columns.size()),
        isAnswer);
  }

  @Override
  public Optional<ScannableTable> translate(Subplan subplan) {
    PhysicalNode root = subplan.root();
    boolean areHere =
        subplan.tables().values().stream()
            .allMatch(table -> table instanceof SqlTable own && own.database.equals(database));
    if (!areHere || writer.subplan(root, table -> UNOPENED).isEmpty()) {
      return Optional.empty();
    }
    Map<Table, SqlTable> tables = Maps.transformValues(subplan.tables(), table -> (SqlTable) table);
    String place =
        tables.values().stream()
            .map(table -> table.storage.toString())
            .distinct()
            .collect(joining(" or "));
    DatabaseSnapshot.Read read =
        new DatabaseSnapshot.Read(
            keepIf(
                copies,
                copy -> tables.values().stream().allMatch(table -> table.copies.contains(copy))),
            place,
            copy ->
                writer
                    .subplan(
                        root,
                        scanned -> {
                          SqlTable table = requireNonNull(tables.get(scanned));
                          return copy.inspect(table.storage, table.columns, null);
                        })
                    .orElseThrow(),
            RowReader.of(root.columns()),
            /* isAnswer= */ true);
    return Optional.of(new RowsOnly(snapshots -> rows(read, snapshots), database));
  }

  private record RowsOnly(Function<Snapshots, Stream<@Nullable Object[]>> rows, Object snapshotKey)
      implements ScannableTable {
    @Override
    public Stream<@Nullable Object[]> scan() {
      return alone(rows);
    }

    @Override
    public Stream<@Nullable Object[]> scan(Snapshots snapshots) {
      return rows.apply(snapshots);
    }
  }

  private record FiltersOnly(FilterableTable table) implements FilterableTable {
    @Override
    public Object snapshotKey() {
      return table.snapshotKey();
    }

    @Override
    public boolean takes(Expression condition, Map<Column, Integer> positions) {
      return table.takes(condition, positions);
    }

    @Override
    public Stream<@Nullable Object[]> scan() {
      return table.scan();
    }

    @Override
    public Stream<@Nullable Object[]> scan(Snapshots snapshots) {
      return table.scan(snapshots);
    }

    @Override
    public Stream<@Nullable Object[]> scan(ScanRequest request) {
      return table.scan(request);
    }

    @Override
    public Stream<@Nullable Object[]> scan(ScanRequest request, Snapshots snapshots) {
      return table.scan(request, snapshots);
    }
  }
}
