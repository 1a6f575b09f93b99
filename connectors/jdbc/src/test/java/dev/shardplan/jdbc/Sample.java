package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.writer.SqlText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A small table {@code t} of awkward values, and lists of things to compute on it. */
final class Sample {
  static final String[] COLUMNS = {
    "id integer",
    "k integer",
    "i integer",
    "b bigint",
    "n decimal(10,2)",
    "m decimal(6,4)",
    "x double precision",
    "s varchar",
    "w varchar",
    "d date",
    "t timestamp",
    "f boolean"
  };
  static final Path FOLDER = Path.of("src/test/resources/dev/shardplan/jdbc");

  private Sample() {}

  static List<Object[]> rows() {
    try (Stream<Object[]> rows =
        Sources.open(FOLDER, Sources.source("file").put("path", "sample.csv"), COLUMNS).scan()) {
      return rows.toList();
    }
  }

  /** The table inline, so that nothing is pushed down, and dealt out to three machines. */
  static Cluster cluster() {
    ObjectNode source = Sources.inline(mapAll(rows(), Arrays::asList));
    return Sources.cluster(
        FOLDER, 3, Sources.table("t", COLUMNS).put("rows", 1e9).set("source", source));
  }

  static void load(Connection connection) throws SQLException {
    execute(connection, SqlText.of("CREATE TABLE t (" + String.join(", ", COLUMNS) + ")"));
    for (Object[] row : rows()) {
      List<SqlText> values = new ArrayList<>();
      for (int i = 0; i < row.length; i++) {
        values.add(
            row[i] == null
                ? SqlText.of("NULL")
                : SqlText.of(
                    "CAST(%s AS " + COLUMNS[i].split(" ", 2)[1] + ")",
                    SqlText.parameter(Values.toText(row[i]))));
      }
      execute(connection, SqlText.of("INSERT INTO t VALUES (%s)", SqlText.join(", ", values)));
    }
  }

  private static void execute(Connection connection, SqlText sql) throws SQLException {
    try (PreparedStatement statement = Queries.prepare(connection, sql)) {
      statement.execute();
    }
  }

  static Stream<String> lines(String file) throws IOException {
    return Files.readAllLines(FOLDER.resolve(file)).stream()
        .filter(line -> !line.isEmpty() && !line.startsWith("#"));
  }
}
