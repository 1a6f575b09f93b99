package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Ordering;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.random.Referee;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * SQLite's select and random tests give their recorded results on three machines. See
 * docs/testing.md.
 */
class SqlLogicTest {
  /** One query in so many is run. */
  private static final int STRIDE = Integer.getInteger("shardplan.sqllogic.stride", 20);

  /** How many of each kind of random script are read. */
  private static final int SCRIPTS = Integer.getInteger("shardplan.sqllogic.scripts", 1);

  @ParameterizedTest
  @CsvSource({"select1, 1000", "select2, 1000", "select3, 3320", "select4, 2832", "select5, 732"})
  void queriesGiveTheirRecordedResults(String file, int count) throws IOException, SQLException {
    List<String> records = records(file);
    Cluster cluster = load(keepIf(records, record -> record.startsWith("statement ok")));
    List<String> queries = keepIf(records, record -> record.startsWith("query"));
    assertThat(queries).hasSize(count);
    Optimizer optimizer = Optimizer.forCluster(cluster);
    for (int i = 0; i < count; i += STRIDE) {
      String record = queries.get(i);
      assertThatCode(() -> check(record, optimizer)).as(record).doesNotThrowAnyException();
    }
  }

  /**
   * Where we do not give the recorded result, PostgreSQL must not either, and must give ours or
   * fail.
   */
  @ParameterizedTest
  @CsvSource({"aggregates, 130", "expr, 120", "groupby, 14", "select, 127"})
  void randomQueriesGiveTheirRecordedResults(String kind, int scripts)
      throws IOException, SQLException {
    List<String> differences = new ArrayList<>();
    int recorded = 0;
    int others = 0;
    int overflows = 0;
    try (Referee referee = new Referee()) {
      for (int script = 0; script < Math.min(scripts, SCRIPTS); script++) {
        List<String> records = records("random/" + kind + "/slt_good_" + script);
        List<String> statements = keepIf(records, record -> record.startsWith("statement ok"));
        Optimizer optimizer = Optimizer.forCluster(load(statements));
        referee.database().execute("DROP TABLE IF EXISTS tab0, tab1, tab2");
        for (String statement : statements) {
          referee.database().execute(statement.substring(statement.indexOf('\n')));
        }
        List<String> queries =
            keepIf(
                mapAll(records, record -> record.replaceAll("(?m)^skipif .*\n", "")),
                record -> record.startsWith("query"));
        for (int i = 0; i < queries.size(); i += STRIDE) {
          Query query = Query.of(queries.get(i));
          Outcome ours = Outcome.ours(query.sql, optimizer);
          if (query.isAnsweredBy(ours)) {
            recorded++;
            continue;
          }
          others++;
          Outcome theirs = Outcome.theirs(query.sql, referee.database());
          // PostgreSQL tries the cheapest conjunct first, and so may never reach one that
          // overflows.
          if (!theirs.fails() && ours.toString().endsWith("is out of range for integer")) {
            overflows++;
          } else if (!theirs.fails() && !ours.agreesWith(theirs)) {
            differences.add(query.sql + " gives " + ours + ", not " + theirs);
          }
        }
      }
    }

    assertThat(differences).isEmpty();
    assertThat(recorded).isGreaterThan(20 * others);
    assertThat(overflows).isLessThanOrEqualTo(recorded / 10_000);
  }

  private static List<String> records(String file) throws IOException {
    return Splitter.onPattern("\n\n+")
        .trimResults()
        .splitToList(
            Resources.toString(
                    Resources.getResource("test/" + file + ".test"), StandardCharsets.UTF_8)
                .replace("\r", ""));
  }

  /** A record of a query, with the result that it must give. */
  private record Query(String header, String sql, String expected) {
    static Query of(String record) {
      String header = record.substring(0, record.indexOf('\n'));
      List<String> parts =
          Splitter.on("\n----").trimResults().splitToList(record.substring(header.length()));
      return new Query(header, parts.get(0), parts.get(1));
    }

    /** The random scripts record each value as a whole number. */
    boolean isAnsweredBy(Outcome outcome) {
      return !outcome.fails()
          && expected.equals(
              written(
                  mapAll(
                      outcome.rows(),
                      row ->
                          mapAll(
                              row,
                              value ->
                                  value.equals("NULL")
                                      ? value
                                      : new BigDecimal(value).toBigInteger().toString()))));
    }

    String written(List<List<String>> rows) {
      Stream<String> cells =
          (header.contains("rowsort")
                  ? Ordering.<String>natural().lexicographical().sortedCopy(rows)
                  : rows)
              .stream().flatMap(List::stream);
      List<String> values = (header.contains("valuesort") ? cells.sorted() : cells).toList();
      return expected.contains("values hashing to") ? digest(values) : String.join("\n", values);
    }
  }

  /** DuckDB runs the statements, which all come before any query that they affect. */
  private static Cluster load(List<String> statements) throws SQLException {
    ObjectNode state = Json.object();
    state.withArray("machines").addObject().put("name", "worker").put("count", 3);
    try (Reference duckDb = Reference.duckDb()) {
      for (String statement : statements) {
        duckDb.execute(statement.substring(statement.indexOf('\n')));
      }
      for (List<Object> table : duckDb.query("SHOW TABLES")) {
        state.withArray("tables").add(table(table.get(0).toString(), duckDb));
      }
    }
    return Cluster.parse(Json.print(state));
  }

  private static ObjectNode table(String name, Reference duckDb) throws SQLException {
    ObjectNode table = Json.object().put("name", name);
    for (List<Object> column :
        duckDb.query("SELECT name, type, pk FROM pragma_table_info('" + name + "')")) {
      String columnName = column.get(0).toString();
      table
          .withArray("columns")
          .addObject()
          .put("name", columnName)
          .put("type", column.get(1).toString())
          .put(
              "distinct",
              (Long)
                  duckDb
                      .query("SELECT count(DISTINCT " + columnName + ") FROM " + name)
                      .get(0)
                      .get(0));
      if (column.get(2).equals(true)) {
        table.withArray("primaryKey").add(columnName);
      }
    }
    table.set("placement", Json.typed("hash").set("columns", table.at("/columns/0/name")));
    return table.set(
        "source",
        Json.typed("inline")
            .set("rows", new JsonMapper().valueToTree(duckDb.query("SELECT * FROM " + name))));
  }

  private static void check(String record, Optimizer optimizer) {
    Query query = Query.of(record);
    Plan plan = optimizer.optimize(Sql.parse(query.sql, optimizer.cluster()));
    PlanChecker.check(plan, optimizer.cluster());
    List<List<String>> rows = new ArrayList<>();
    for (List<Object> row : EmbeddedExecutor.forCluster(optimizer.cluster()).run(plan).rows()) {
      rows.add(row.stream().map(value -> Objects.toString(value, "NULL")).toList());
    }
    assertThat(query.written(rows)).isEqualTo(query.expected);
  }

  @SuppressWarnings("deprecation") // The files record MD5.
  private static String digest(List<String> values) {
    return values.size()
        + " values hashing to "
        + Hashing.md5()
            .hashString(
                values.stream().map(value -> value + "\n").collect(joining()),
                StandardCharsets.UTF_8);
  }
}
