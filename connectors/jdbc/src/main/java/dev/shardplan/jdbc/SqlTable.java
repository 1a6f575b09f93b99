package dev.shardplan.jdbc;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import dev.shardplan.sql.writer.SqlTemplate;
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
  public boolean reaches(TranslatableTable other) {
    return other instanceof SqlTable table
        && (table.database.equals(database) || table.copies.containsAll(database.copies()));
  }

  @Override
  public boolean opensConcurrently() {
    return database instanceof Postgres;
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
    return snapshots
        .of(database, DatabaseSnapshot.class, DatabaseSnapshot::new)
        .rows(read, snapshots);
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
                writer.scan(storedIn(copy, request), read, filter, outputs).orElseThrow()),
        new RowReader(outputs, request.wanted(), columns.size()),
        isAnswer);
  }

  private StoredTable storedIn(DatabaseSnapshot.Copy copy, @Nullable ScanRequest request) {
    return copy.recall(this, StoredTable.class, () -> copy.inspect(storage, columns, request));
  }

  @Override
  public Optional<ScannableTable> translate(Subplan subplan) {
    if (!canRun(subplan)) {
      return Optional.empty();
    }
    DatabaseSnapshot.Read read =
        reading(subplan)
            .apply(copy -> writer.subplan(subplan.root(), tablesIn(copy, subplan)).orElseThrow());
    return Optional.of(new RowsOnly(snapshots -> rows(read, snapshots), database));
  }

  /** DuckDB is in this process, so there is no round trip to spare. */
  @Override
  public Optional<Prepared> prepare(Subplan subplan) {
    if (!(database instanceof Postgres) || !canRun(subplan)) {
      return Optional.empty();
    }
    Function<DatabaseSnapshot.Copy, SqlTemplate> template =
        copy ->
            copy.recall(
                subplan,
                SqlTemplate.class,
                () -> writer.template(subplan.root(), tablesIn(copy, subplan)).orElseThrow());
    Function<DatabaseSnapshot.Writing, DatabaseSnapshot.Read> reading = reading(subplan);
    return Optional.of(
        (values, snapshots) -> {
          try {
            return Optional.of(
                rows(
                    reading.apply(
                        copy ->
                            template.apply(copy).bind(values).orElseThrow(UnwritableValue::new)),
                    snapshots));
          } catch (UnwritableValue e) {
            return Optional.empty();
          }
        });
  }

  /** A parameter's value has no exact counterpart in the database. */
  private static final class UnwritableValue extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private boolean canRun(Subplan subplan) {
    return Iterables.all(subplan.tables().values(), this::reaches)
        && writer.subplan(subplan.root(), table -> UNOPENED).isPresent();
  }

  private static Function<Table, StoredTable> tablesIn(
      DatabaseSnapshot.Copy copy, Subplan subplan) {
    return table -> ((SqlTable) requireNonNull(subplan.tables().get(table))).storedIn(copy, null);
  }

  /** Makes the reads of a subplan, which differ only in how they are written. */
  private Function<DatabaseSnapshot.Writing, DatabaseSnapshot.Read> reading(Subplan subplan) {
    List<SqlTable> tables = mapAll(subplan.tables().values(), SqlTable.class::cast);
    List<Database> common =
        keepIf(copies, copy -> Iterables.all(tables, table -> table.copies.contains(copy)));
    String place =
        tables.stream().map(table -> table.storage.toString()).distinct().collect(joining(" or "));
    RowReader reader = RowReader.of(subplan.root().columns());
    return writing ->
        new DatabaseSnapshot.Read(common, place, writing, reader, /* isAnswer= */ true);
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
    public boolean opensConcurrently() {
      return table.opensConcurrently();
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
