package dev.shardplan.conformance.tpc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.ThroughSubstrait;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import dev.shardplan.substrait.Substrait;
import io.substrait.isthmus.SqlToSubstrait;
import io.substrait.isthmus.SubstraitToSql;
import io.substrait.isthmus.sql.SubstraitCreateStatementParser;
import io.substrait.plan.PlanProtoConverter;
import io.substrait.plan.ProtoPlanConverter;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.sql.dialect.DuckDBSqlDialect;
import org.apache.calcite.sql.parser.SqlParseException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * The TPC queries as Substrait's own SQL front end plans them, and through our writer and reader.
 */
class SubstraitTpcTest {
  private static GeneratedData tpch;

  static {
    // Isthmus gives a sum its argument's type, and Calcite then asserts on Substrait's wider one.
    SubstraitTpcTest.class.getClassLoader().setPackageAssertionStatus("org.apache.calcite", false);
  }

  @BeforeAll
  static void generate() throws IOException, SQLException {
    tpch = new GeneratedData(Workload.TPCH, TpcTest.scaleOf(Workload.TPCH));
  }

  @AfterAll
  static void close() throws SQLException {
    if (tpch != null) {
      tpch.close();
    }
  }

  @TestFactory
  Stream<DynamicTest> plansOfIsthmusGiveDuckDbsRows() throws IOException, SqlParseException {
    Cluster cluster = tpch.on(4);
    Prepare.CatalogReader catalog =
        SubstraitCreateStatementParser.processCreateStatementsToCatalog(schemaOf(cluster));
    return Workload.TPCH.queryNames().stream()
        .map(
            name ->
                DynamicTest.dynamicTest(
                    name,
                    () -> {
                      // Calcite takes no alias in GROUP BY, and VALUE is one of its keywords.
                      String sql =
                          Workload.TPCH
                              .sql(name)
                              .replaceFirst("GROUP BY\\s+supplier_no", "GROUP BY l_suppkey")
                              .replaceAll("\\bvalue\\b", "worth")
                              .replace(";", "");
                      byte[] plan =
                          new PlanProtoConverter()
                              .toProto(new SqlToSubstrait().convert(sql, catalog))
                              .toByteArray();
                      List<List<Object>> actual =
                          ThroughSubstrait.run(
                              Substrait.read(plan, cluster), Optimizer.forCluster(cluster));
                      // In these plans an average has the two places of its argument.
                      List<List<Object>> expected =
                          atScalesOf(
                              actual,
                              tpch.reference()
                                  .query(sql.replaceAll("avg\\((\\w+)\\)", "round(avg($1), 2)")));
                      TpcTest.compare(
                          name, sql, expected, cluster, unused -> actual, tpch.reference());
                    }));
  }

  private static String schemaOf(Cluster cluster) {
    return cluster.tables().stream()
        .map(
            table ->
                table.columns().stream()
                    .map(
                        column ->
                            column.name()
                                + " "
                                + column.type()
                                + (column.nullable() ? "" : " NOT NULL"))
                    .collect(joining(", ", "CREATE TABLE " + table.name() + " (", ");")))
        .collect(joining());
  }

  /** DuckDB divides decimals as doubles, where the plans declare a scale for each quotient. */
  private static List<List<Object>> atScalesOf(List<List<Object>> actual, List<List<Object>> rows) {
    return mapAll(
        rows,
        row ->
            IntStream.range(0, row.size())
                .mapToObj(
                    i ->
                        row.get(i) instanceof Double real
                                && !actual.isEmpty()
                                && actual.get(0).get(i) instanceof BigDecimal like
                                && like.scale() >= 6
                            ? BigDecimal.valueOf(real).setScale(like.scale(), RoundingMode.HALF_UP)
                            : row.get(i))
                .toList());
  }

  @Test
  void tpchReadsBackWithDuckDbsRows() throws IOException, SQLException {
    roundTrips(Workload.TPCH, tpch).assertWrote("TPC-H", 22, 22);
  }

  @Test
  @EnabledIfSystemProperty(
      named = "shardplan.substrait.tpcds",
      matches = "true",
      disabledReason = "it takes minutes; see docs/substrait.md")
  void tpcdsReadsBackWithDuckDbsRows() throws IOException, SQLException {
    try (GeneratedData data = new GeneratedData(Workload.TPCDS, TpcTest.scaleOf(Workload.TPCDS))) {
      roundTrips(Workload.TPCDS, data).assertWrote("TPC-DS", 97, 97);
    }
  }

  private static ThroughSubstrait roundTrips(Workload workload, GeneratedData data)
      throws IOException, SQLException {
    Cluster cluster = Substrait.restrict(data.on(4));
    Optimizer optimizer = Optimizer.forCluster(cluster);
    ThroughSubstrait trip = new ThroughSubstrait();
    for (String name : workload.queryNames()) {
      String sql = workload.sql(name);
      List<List<Object>> expected;
      try {
        expected = data.reference().query(sql);
      } catch (SQLException e) {
        // At a small scale, a sum that a query divides by can be zero.
        assertThat(e.getMessage()).contains("Division by zero");
        assertThatThrownBy(() -> trip.answers(Sql.parse(sql, cluster), optimizer))
            .hasMessageContaining("division by zero");
        continue;
      }
      for (List<List<Object>> actual : trip.answers(Sql.parse(sql, cluster), optimizer)) {
        TpcTest.compare(name, sql, expected, cluster, unused -> actual, data.reference());
      }
    }
    return trip;
  }

  /**
   * Our reader could undo a fault of our writer. Here Calcite reads the plan, and DuckDB runs it.
   */
  @TestFactory
  Stream<DynamicTest> anotherConsumerTakesWrittenQueriesToMeanTheSame() {
    Cluster cluster = tpch.on(1);
    // The SQL that Calcite prints for these three is not valid.
    Set<String> unprintable = Set.of("q15", "q18", "q20");
    return Workload.TPCH.queryNames().stream()
        .filter(name -> !unprintable.contains(name))
        .map(
            name ->
                DynamicTest.dynamicTest(
                    name,
                    () -> {
                      String sql = Workload.TPCH.sql(name);
                      io.substrait.plan.Plan plan =
                          new ProtoPlanConverter().from(Substrait.write(Sql.parse(sql, cluster)));
                      List<List<Object>> actual =
                          tpch.reference()
                              .query(
                                  new SubstraitToSql(new io.substrait.isthmus.ConverterProvider())
                                      .convert(plan, DuckDBSqlDialect.DEFAULT)
                                      .get(0));
                      TpcTest.compare(
                          name,
                          sql,
                          tpch.reference().query(sql),
                          cluster,
                          unused -> actual,
                          tpch.reference());
                    }));
  }
}
