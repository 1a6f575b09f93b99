package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.catalog.View;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AnalyzedViewsTest extends AnalyzerFixture {
  @ParameterizedTest
  @EnumSource(Dialect.class)
  void aViewOfShardsSeesAllTheirRows(Dialect dialect) throws SQLException, IOException {
    String[] urls =
        shards(
            dialect,
            2,
            "CREATE TABLE t (id integer, tag varchar(9))",
            "INSERT INTO t VALUES (:s, 'a'), (10 + :s, 'b ~~ c'), (20 + :s, 'd')",
            "CREATE VIEW tagged AS SELECT id, tag FROM t WHERE tag IN ('a', 'd') OR tag LIKE 'b ~~ %'",
            "CREATE VIEW totals AS SELECT tag, count(*) AS n FROM tagged GROUP BY tag",
            "CREATE VIEW mine AS SELECT id FROM t",
            "CREATE VIEW odd AS SELECT md5(tag) AS h, stats AS s FROM t GROUP BY tag"
                .replace("stats", dialect == Dialect.DUCKDB ? "entropy(tag)" : "xmlagg(tag::xml)"),
            "CREATE VIEW on_odd AS SELECT h FROM odd");
    Cluster cluster = analyze(urls);
    assertThat(notes).hasSize(2).allMatch(note -> note.matches("left out view (on_)?odd: .*"));
    assertThat(rows(cluster, "SELECT * FROM totals"))
        .containsExactlyInAnyOrder("a|2", "b ~~ c|2", "d|2");

    int mine = mapAll(cluster.views(), View::name).indexOf("mine");
    edit(json -> json.withObject("/views/" + mine).put("sql", "SELECT 7 AS id"));
    for (String url : urls) {
      Servers.execute(url, "CREATE OR REPLACE VIEW tagged AS SELECT id, tag FROM t WHERE id < 1");
    }
    cluster = analyze();
    assertThat(rows(cluster, "SELECT * FROM totals")).containsExactly("a|1");
    assertThat(rows(cluster, "SELECT * FROM mine")).containsExactly("7");
  }

  @Test
  void oneDatabaseComputesTheViewsThatMeanSomethingElseHere() throws SQLException {
    Cluster cluster =
        analyze(
            shards(
                Dialect.POSTGRESQL,
                1,
                "CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE SCHEMA other",
                "CREATE TABLE t (n integer, name varchar, m mood) PARTITION BY LIST (n)",
                "CREATE TABLE zero PARTITION OF t FOR VALUES IN (0); CREATE TABLE rest PARTITION OF t DEFAULT",
                "CREATE TABLE other.zero (n integer)",
                "INSERT INTO t VALUES (0, 'a', 'sad'), (1, 'B', 'ok')",
                "CREATE FUNCTION upper(varchar) RETURNS text LANGUAGE sql AS 'SELECT ''mine'''",
                "CREATE VIEW other.glad AS SELECT n FROM t WHERE m > 'sad' AND n NOT IN (5, -6) ORDER BY name",
                "CREATE VIEW called AS SELECT DISTINCT upper(name) FROM t",
                "CREATE VIEW collated AS SELECT min(name) FROM t",
                "CREATE VIEW first AS SELECT name FROM t ORDER BY name LIMIT 1",
                "CREATE TYPE pair AS (a int, b int); CREATE TABLE p AS SELECT ROW(1, NULL)::pair AS v",
                "CREATE VIEW filled AS SELECT count(*) FROM p WHERE v IS NOT NULL",
                "CREATE VIEW part AS SELECT n FROM zero",
                "CREATE VIEW failing AS SELECT 1 / n AS q FROM zero"));
    assertThat(mapAll(cluster.views(), View::name)).containsExactly("other.glad");
    assertThat(rows(cluster, "SELECT * FROM glad, called, collated, first, part, filled"))
        .containsExactly("1|mine|a|a|0|0");
    assertThat(notes).anyMatch(note -> note.startsWith("view failing has no statistics"));
    assertThat(analyze().toJson()).isEqualTo(cluster.toJson());
  }

  @Test
  void aMaterializedViewThatMayRestOnSeveralShardsIsComputedAnew() throws SQLException {
    String[] urls =
        shards(
            Dialect.POSTGRESQL,
            2,
            "CREATE TABLE t AS SELECT :s AS tenant, i % 2 AS kind FROM generate_series(1, 4) r(i)",
            "CREATE MATERIALIZED VIEW by_tenant AS SELECT tenant, count(*) FROM t GROUP BY 1",
            "CREATE MATERIALIZED VIEW by_kind AS SELECT kind, count(*) FROM t GROUP BY 1",
            "CREATE MATERIALIZED VIEW overall AS SELECT count(*) FROM t",
            "CREATE MATERIALIZED VIEW odd AS SELECT tenant FROM t WHERE kind = 1",
            "CREATE MATERIALIZED VIEW large AS SELECT kind FROM t GROUP BY 1 HAVING count(*) > 2",
            "CREATE MATERIALIZED VIEW pairs AS SELECT DISTINCT a.tenant AS a, b.tenant AS b FROM t a JOIN t b USING (kind)",
            "CREATE MATERIALIZED VIEW share AS SELECT tenant, (SELECT count(*) FROM t) AS n FROM t",
            "CREATE MATERIALIZED VIEW listed AS SELECT range_agg(int4range(kind, 5)) AS kinds FROM t",
            "CREATE VIEW on_listed AS SELECT count(*) FROM listed");
    Cluster cluster = analyze(urls);
    assertThat(mapAll(cluster.tables(), ClusterTable::name))
        .containsExactly("by_tenant", "odd", "t");
    assertThat(cluster.names()).doesNotContain("listed", "on_listed");
    assertThat(rows(cluster, "SELECT * FROM large")).containsExactlyInAnyOrder("0", "1");
    assertThat(rows(cluster, "SELECT * FROM pairs")).hasSize(4);
    assertThat(rows(cluster, "SELECT DISTINCT n FROM share")).containsExactly("8");
    assertThat(rows(cluster, "SELECT * FROM by_kind, overall"))
        .containsExactlyInAnyOrder("0|4|8", "1|4|8");
    assertThat(analyze(urls).toJson()).isEqualTo(cluster.toJson());
  }
}
