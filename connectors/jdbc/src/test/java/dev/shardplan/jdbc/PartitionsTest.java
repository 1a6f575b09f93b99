package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Partitions are found, priced, and really skipped: a query fails if it opens a broken one. */
class PartitionsTest extends AnalyzerFixture {
  private static final String DECLARED =
      """
      CREATE TABLE sales (region text, at timestamp, amount integer) PARTITION BY LIST (region);
      CREATE TABLE eu PARTITION OF sales FOR VALUES IN ('de', 'fr', NULL) PARTITION BY RANGE (at);
      CREATE TABLE eu_old PARTITION OF eu FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
      CREATE TABLE eu_new (region text, at timestamp, amount integer);
      ALTER TABLE ONLY eu ATTACH PARTITION eu_new FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
      CREATE TABLE us PARTITION OF sales FOR VALUES IN ('us');
      CREATE TABLE others PARTITION OF sales DEFAULT;
      CREATE TABLE pairs (a integer, b integer) PARTITION BY RANGE (a, b);
      CREATE TABLE pairs_1 PARTITION OF pairs FOR VALUES FROM (-1, 0) TO (-1, 5);
      CREATE TABLE pairs_2 PARTITION OF pairs FOR VALUES FROM (-1, 5) TO (3, 2);
      CREATE TABLE hashed (a integer) PARTITION BY HASH (a);
      CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 1, REMAINDER 0);
      INSERT INTO sales VALUES ('de', '2023-05-01', 1), ('fr', '2024-05-01', 2), ('us', '2024-05-01', 4);
      """;

  /** Six days in two years, with so many rows each. */
  private Cluster lake(int rows) throws IOException {
    for (String day :
        List.of(
            "2023-12-29", "2023-12-30", "2023-12-31", "2024-01-01", "2024-01-02", "2024-01-03")) {
      new Lake(folder)
          .text(
              "data/sales/year=" + day.substring(0, 4) + "/day=" + day + "/part-0.csv",
              "amount\n" + "1\n".repeat(rows));
    }
    write("data/calendar.csv", "day,holiday\n2023-12-30,0\n2024-01-01,1\n2024-01-02,0\n");
    analyzer(folder.resolve("data").toString())
        .withScale(1e6, List.of("calendar"))
        .writeTo(state());
    return Cluster.load(state());
  }

  @Test
  void foldersAreSkippedThroughExpressionsAndAtRunTime() throws IOException {
    Cluster cluster = lake(20);
    write("data/sales/year=2023/day=2023-12-29/part-0.csv", "amount\nbroken\n");
    String sum = "SELECT sum(amount) FROM sales ";
    assertThatThrownBy(() -> rows(cluster, sum)).hasMessageContaining("broken");
    for (String filter :
        List.of("year + 1 = 2025", "extract(year FROM day) = 2024", "to_char(day, 'MM') = '01'")) {
      assertThat(rows(cluster, sum + "WHERE " + filter)).containsExactly("60");
      assertThat(PlanText.of(plan(cluster, sum + "WHERE " + filter)))
          .contains("(3 of 6 partitions)");
    }
    assertThat(plan(cluster, sum + "WHERE day = '2024-01-01'").estimate().seconds())
        .isLessThan(plan(cluster, sum).estimate().seconds() / 3);
    assertThat(rows(cluster, sum + "JOIN calendar USING (day) WHERE holiday = 1"))
        .containsExactly("20");
    assertThat(rows(cluster, sum + "WHERE day >= (SELECT max(day) FROM calendar)"))
        .containsExactly("40");
  }

  @Test
  void theNamesOfSmallFoldersStayPrivate() throws IOException {
    assertThat(table(lake(2), "sales").partitionCount()).isEqualTo(6);
    assertThat(Files.readString(state())).doesNotContain("partitions");
    assertThat(table(lake(20), "sales").partitionCount()).isEqualTo(6);
    assertThat(Files.readString(state()))
        .contains("{\"where\": {\"year\": [2023], \"day\": [\"2023-12-29\"]}, \"rows\": 20}");
  }

  @Test
  void aRefreshFindsNewFoldersOfAnotherType() throws IOException {
    lake(20);
    new Lake(folder).text("data/sales/year=unknown/day=2024-01-04/part-0.csv", "amount\n1\n");
    assertThat(table(analyze(), "sales").partitionCount()).isEqualTo(7);
  }

  @Test
  void aScriptDeclaresThem() throws IOException {
    assertDeclared(analyze(write("schema.sql", DECLARED)));
  }

  @Test
  void aDatabaseDeclaresThemAndGetsBoundsToPruneBy() throws SQLException {
    String url = shards(Dialect.POSTGRESQL, 1, DECLARED)[0];
    Cluster cluster = analyze(url);
    assertDeclared(cluster);
    Servers.execute(
        url,
        "DROP TABLE eu_old; CREATE FOREIGN DATA WRAPPER broken; CREATE SERVER nowhere FOREIGN DATA WRAPPER broken",
        "CREATE FOREIGN TABLE eu_old PARTITION OF eu FOR VALUES FROM (MINVALUE) TO ('2024-01-01') SERVER nowhere");
    assertThatThrownBy(() -> rows(cluster, "SELECT amount FROM sales"))
        .hasMessageContaining("broken");
    assertThat(rows(cluster, "SELECT amount FROM sales WHERE at::date = '2024-05-01'"))
        .containsExactlyInAnyOrder("2", "4");
    assertThat(rows(cluster, "SELECT sum(amount) FROM sales WHERE at::date = '2024-05-01'"))
        .containsExactly("6");
  }

  private static void assertDeclared(Cluster cluster) {
    Map.of(
            "sales WHERE region = 'us'", "(2 of 4 partitions)",
            "sales WHERE region IS NULL AND extract(year FROM at) = 2023", "(2 of 4 partitions)",
            "sales WHERE at::date >= '2025-01-01'", "(2 of 4 partitions)",
            "pairs WHERE a = -1 AND b = 5", "(1 of 2 partitions)",
            "pairs WHERE a = 3", "(1 of 2 partitions)")
        .forEach(
            (rows, read) ->
                assertThat(PlanText.of(plan(cluster, "SELECT * FROM " + rows))).contains(read));
    assertThat(table(cluster, "hashed").partitionCount()).isZero();
  }
}
