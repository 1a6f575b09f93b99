package dev.shardplan.jdbc;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.SqlWriter;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private final Storage storage;
  private final ImmutableList<Table.Attribute> columns;
  private final SqlWriter writer;

  private SqlTable(Database database, Storage storage, ImmutableList<Table.Attribute> columns) {
    this.database = database;
    this.storage = storage;
    this.columns = columns;
    this.writer = new SqlWriter(database.dialect());
  }

  /** The table, offering no more than the source's {@code level}. */
  static ScannableTable of(
      Database database, Storage storage, SourceDefinition source, TableLevel byDefault) {
    SqlTable table = new SqlTable(database, storage, source.columns());
    return switch (source
        .json()
        .optional("level")
        .map(level -> level.choice("level", TableLevel.class))
        .orElse(byDefault)) {
      case SCANNABLE -> new RowsOnly(table);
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
  public boolean takes(Expression condition, Map<Column, Integer> positions) {
    return writer.takes(condition);
  }

  @Override
  public Stream<@Nullable Object[]> scan() {
    return scan(
        new ScanRequest(
            IntStream.range(0, columns.size()).boxed().collect(toImmutableList()),
            ImmutableList.of(),
            ImmutableMap.of()));
  }

  @Override
  public Stream<@Nullable Object[]> scan(ScanRequest request) {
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
    return Queries.stream(
        database,
        storage.toString(),
        connection -> writer.scan(inspect(connection), read, filter, outputs).orElseThrow(),
        new RowReader(outputs, request.wanted(), columns.size()));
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
    RowReader reader = RowReader.of(root.columns());
    return Optional.of(
        () ->
            Queries.stream(
                database,
                place,
                connection ->
                    writer
                        .subplan(
                            root, table -> requireNonNull(tables.get(table)).inspect(connection))
                        .orElseThrow(),
                reader));
  }

  private StoredTable inspect(Connection connection) {
    try {
      return storage.inspect(connection, columns);
    } catch (SQLException e) {
      throw new UnreadableSourceException(storage.toString(), String.valueOf(e.getMessage()), e);
    } catch (InvalidInputException e) {
      throw e.inside(storage.toString());
    }
  }

  private record RowsOnly(ScannableTable table) implements ScannableTable {
    @Override
    public Stream<@Nullable Object[]> scan() {
      return table.scan();
    }
  }

  private record FiltersOnly(FilterableTable table) implements FilterableTable {
    @Override
    public boolean takes(Expression condition, Map<Column, Integer> positions) {
      return table.takes(condition, positions);
    }

    @Override
    public Stream<@Nullable Object[]> scan() {
      return table.scan();
    }

    @Override
    public Stream<@Nullable Object[]> scan(ScanRequest request) {
      return table.scan(request);
    }
  }
}
