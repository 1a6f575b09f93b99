package dev.shardplan.conformance.tpc;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.conformance.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A workload's rows in DuckDB. It is both the reference and, outside the Java heap, the store that
 * the executor scans. Its tables take no filter, so every operator runs in Shardplan.
 */
final class GeneratedData implements TableFactory, AutoCloseable {
  private final Workload workload;
  private final Reference duckDb = Reference.duckDb();

  GeneratedData(Workload workload, double scale) throws IOException, SQLException {
    this.workload = workload;
    for (ClusterTable table : workload.cluster().tables()) {
      Path file = Files.createTempFile(table.name(), ".tbl");
      try {
        Stream<String> lines = workload.lines(table.name(), scale);
        Files.write(file, (Iterable<String>) lines::iterator);
        duckDb.execute(
            "CREATE TABLE %s (%s); COPY %1$s FROM '%s' (DELIMITER '|', HEADER false, QUOTE '', AUTO_DETECT false)"
                .formatted(
                    table.name(),
                    table.columns().stream()
                        .map(column -> column.name() + " " + column.type())
                        .collect(joining(", ")),
                    file.toString().replace("'", "''")));
      } finally {
        Files.delete(file);
      }
    }
    workload.trim(duckDb);
  }

  Reference reference() {
    return duckDb;
  }

  /** The workload's own state, with so many machines and these rows. Its statistics stay. */
  Cluster on(int machines) {
    return on(machines, table -> Json.typed(type()));
  }

  /**
   * Moves the rows to Parquet files, from which both the reference and the state then read them.
   */
  Cluster inParquet(int machines, Path folder) throws SQLException {
    for (ClusterTable table : workload.cluster().tables()) {
      duckDb.execute(
          "COPY %1$s TO '%2$s'; DROP TABLE %1$s; CREATE VIEW %1$s AS FROM '%2$s'"
              .formatted(
                  table.name(),
                  folder.resolve(table.name() + ".parquet").toString().replace("'", "''")));
    }
    return on(
        machines,
        table -> Json.typed("file").put("path", folder.resolve(table + ".parquet").toString()));
  }

  private Cluster on(int machines, Function<String, ObjectNode> sourceOf) {
    ObjectNode state = workload.cluster().toJson();
    state.withObject("/machines/0").put("count", machines);
    state
        .get("tables")
        .forEach(
            table ->
                ((ObjectNode) table).set("source", sourceOf.apply(table.get("name").asText())));
    return Cluster.of(state, Path.of(""), Adapters.installed().with(this));
  }

  @Override
  public String type() {
    return "generated";
  }

  @Override
  public ScannableTable create(SourceDefinition source) {
    return new FilterableTable() {
      @Override
      public boolean takes(Expression condition, Map<Column, Integer> positions) {
        return false;
      }

      @Override
      public Stream<Object[]> scan() {
        return read(source, IntStream.range(0, source.columns().size()).boxed().toList());
      }

      @Override
      public Stream<Object[]> scan(ScanRequest request) {
        return read(source, request.wanted());
      }
    };
  }

  private Stream<Object[]> read(SourceDefinition source, List<Integer> wanted) {
    String columns =
        wanted.stream()
            .map(position -> source.columns().get(position).name() + ", ")
            .collect(joining());
    Statement statement = unchecked(duckDb.connection()::createStatement);
    ResultSet result =
        unchecked(
            () -> statement.executeQuery("SELECT " + columns + "true FROM " + source.table()));
    Callable<Object[]> next =
        () -> {
          if (!result.next()) {
            return null;
          }
          Object[] row = new Object[source.columns().size()];
          for (int i = 0; i < wanted.size(); i++) {
            row[wanted.get(i)] = Reference.value(result, i + 1);
          }
          return row;
        };
    return Stream.iterate(unchecked(next), Objects::nonNull, previous -> unchecked(next))
        .onClose(
            () ->
                unchecked(
                    () -> {
                      statement.close();
                      return null;
                    }));
  }

  private static <T> T unchecked(Callable<T> action) {
    try {
      return action.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() throws SQLException {
    duckDb.close();
  }
}
