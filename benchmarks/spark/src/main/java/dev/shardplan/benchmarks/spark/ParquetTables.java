package dev.shardplan.benchmarks.spark;

import com.google.common.base.Joiner;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Generates a TPC benchmark's tables as plain Parquet files, one for each table. */
final class ParquetTables {
  private ParquetTables() {}

  /** Writes the files that the folder lacks, and gives the names of all tables. */
  static List<String> generate(String workload, double scale, String schema, Path folder)
      throws IOException, SQLException {
    Files.createDirectories(folder);
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute(schema);
      List<String> tables =
          firstColumn(
              statement,
              "SELECT table_name FROM duckdb_tables() WHERE table_name <> 'dbgen_version' ORDER BY 1");
      for (String table : tables) {
        Path file = folder.resolve(table + ".parquet");
        if (Files.exists(file)) {
          continue;
        }
        Path text = folder.resolve(table + ".text");
        Path partial = folder.resolve(table + ".partial");
        MoreFiles.asCharSink(text, StandardCharsets.UTF_8)
            .writeLines(lines(workload, table, scale));
        List<String> columns =
            firstColumn(
                statement,
                "SELECT printf('%s: ''%s''', column_name, data_type) FROM duckdb_columns() WHERE table_name = "
                    + quoted(table)
                    + " ORDER BY column_index");
        statement.execute(
            "COPY (FROM read_csv(%s, delim = '|', quote = '', header = false, auto_detect = false, columns = {%s})) TO %s (FORMAT parquet)"
                .formatted(quoted(text), String.join(", ", columns), quoted(partial)));
        Files.delete(text);
        Files.move(partial, file);
      }
      return tables;
    }
  }

  static String quoted(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  private static List<String> firstColumn(Statement statement, String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }

  private static Stream<String> lines(String workload, String table, double scale) {
    if (workload.equals("tpch")) {
      return Streams.stream(TpchTable.getTable(table).createGenerator(scale, 1, 1))
          .map(TpchEntity::toLine)
          .map(line -> line.substring(0, line.length() - 1));
    }
    Table generated = Table.getTable(table);
    Session session = Session.getDefaultSession().withScale(scale).withTable(generated);
    return Streams.stream(Results.constructResults(generated, session))
        .filter(rows -> !rows.isEmpty())
        .map(rows -> Joiner.on('|').useForNull("").join(rows.get(0)));
  }
}
