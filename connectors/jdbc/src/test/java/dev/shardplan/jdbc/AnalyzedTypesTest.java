package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnalyzedTypesTest extends AnalyzerFixture {
  /** Each column as its type, its distinct values, and the least and the greatest of them. */
  private static List<String> summary(Cluster cluster, String table) {
    return mapAll(table(cluster, table).columns(), AnalyzedTypesTest::summary);
  }

  private static String summary(TableColumn column) {
    Type type = column.type();
    return type
        + " "
        + Math.round(column.statistics().distinct().orElseThrow())
        + (column.statistics().min() == null
            ? ""
            : " "
                + type.toText(column.statistics().min())
                + " "
                + type.toText(column.statistics().max()));
  }

  @Test
  void eachPostgresTypeIsCountedByItsOwnEqualityAndOrder() throws SQLException {
    Cluster cluster =
        analyze(
            shards(
                Dialect.POSTGRESQL,
                1,
                "CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE TYPE pair AS (a int, b text)",
                "CREATE TABLE t (c citext, m mood, j jsonb, a int[], i inet, b bytea, r real, w time, z timestamptz, p pair, d daterange)",
                """
                INSERT INTO t VALUES
                  ('a', 'ok', '{"n": 1.0}', '{10}', '10.0.0.1', '\\x00', 10, '10:00:00.5', '2024-01-01 01:00+01', (10, 'x'), 'empty'),
                  ('a', 'ok', '{"n": 1.0}', '{10}', '10.0.0.1', '\\x00', 10, '10:00:00.5', 'infinity', (10, 'x'), 'empty'),
                  ('A', 'ok', '{"n": 1.00}', '{10}', '10.0.0.1', '\\x00', 10, '10:00:00.5', '2024-01-01 00:00Z', (10, 'x'), 'empty'),
                  ('B', 'sad', '{"n": 2}', '{9}', '9.0.0.1', '\\xff', 0.1, '09:00', '2023-01-01 00:00Z', (9, 'y'), NULL)"""));
    assertThat(summary(cluster, "t"))
        .containsExactly(
            "citext 2 a B",
            "enum mood('sad','ok') 2 sad ok",
            "jsonb 2 {\"n\": 1.0} {\"n\": 2}",
            "integer[] 2 {9} {10}",
            "inet 2 9.0.0.1 10.0.0.1",
            "bytea 2 \\x00 \\xff",
            "real 2 0.1 10",
            "time 2 09:00:00 10:00:00.5",
            "timestamptz 3 2023-01-01 00:00:00+00 2024-01-01 00:00:00+00",
            "struct(a integer, b varchar) 2 (9,y) (10,x)",
            "opaque(daterange) 1");
  }

  @Test
  void duckDbAndParquetDeclareTheirTypes() throws SQLException {
    String url =
        shards(
            Dialect.DUCKDB,
            1,
            """
            CREATE TABLE t AS SELECT ('00000000-0000-0000-0000-00000000000' || i)::uuid AS u, unhex('0' || i) AS b,
              i::real AS r, TIME '10:00:00' AS w, TIMESTAMPTZ '2024-01-01 00:00:00+00' AS z, [i + 8] AS a,
              {'n': i + 8} AS s, MAP {'k': i} AS m FROM (VALUES (1), (2), (2)) v(i)""",
            "CREATE TABLE e AS SELECT unnest(['ok', 'sad'])::ENUM('sad', 'ok') AS e",
            "COPY t TO '" + folder.resolve("p.parquet") + "'")[0];
    Cluster cluster = analyze(url, folder.resolve("p.parquet").toString());
    assertThat(summary(cluster, "t"))
        .containsExactly(
            "uuid 2 00000000-0000-0000-0000-000000000001 00000000-0000-0000-0000-000000000002",
            "bytea 2 \\x01 \\x02",
            "real 2 1 2",
            "time 1 10:00:00 10:00:00",
            "timestamptz 1 2024-01-01 00:00:00+00 2024-01-01 00:00:00+00",
            "integer[] 2 {9} {10}",
            "struct(n integer) 2 (9) (10)",
            "map(varchar, integer) 2 {k=1} {k=2}")
        .isEqualTo(summary(cluster, "p"));
    assertThat(summary(cluster, "e")).containsExactly("enum('sad','ok') 2 sad ok");
  }

  @Test
  void aScriptDeclaresItsOwnTypes() throws IOException {
    Cluster cluster =
        analyze(
            write(
                "s.sql",
                """
                CREATE TYPE app."Mood" AS ENUM ('sad', 'it''s; ok'); -- the order; it's kept
                CREATE DOMAIN cents numeric(9, 2) NOT NULL CHECK (VALUE > 0);
                CREATE TYPE pair AS (a cents, b timestamp(3) with time zone);
                CREATE TABLE t (m app."Mood", c cents[], p pair, u uuid, b bytea, g public.geometry);
                ALTER TYPE app."Mood" ADD VALUE 'low' BEFORE 'sad';
                COPY t (u) FROM stdin;
                it's no SQL;
                \\.
                CREATE VIEW v (id) AS SELECT u FROM t WHERE m = 'low'::app."Mood";"""));
    assertThat(types(cluster, "t"))
        .containsExactly(
            "enum Mood('low','sad','it''s; ok')",
            "decimal(9,2)[]",
            "struct(a decimal(9,2), b timestamptz)",
            "uuid",
            "bytea",
            "opaque(geometry)");
    assertThat(plan(cluster, "SELECT id FROM v").outputs()).hasSize(1);
    assertThatThrownBy(
            () -> analyze(write("s.sql", "SET a = 1;\n/* ; */\n CREATE TABLE t (a int,, b int)")))
        .hasMessageContaining("line 3");
  }

  @Test
  void aGuessedTypeFollowsTheDataUntilTheUserChangesIt() throws IOException {
    analyze(write("t.csv", "id,n,price,code\n1,,9.5,7\n"));
    edit(json -> json.withObject("/tables/0/columns/3").put("type", "varchar"));
    write("t.csv", "id,n,price,code\n1,9,9.5,9\n2,100,19.99,100\n");
    assertThat(rows(analyze(), "SELECT max(n), sum(price), max(code) FROM t"))
        .containsExactly("100|29.49|9");
    assertThat(rows(analyze(write("t.csv", "id,n,price,code\nx,1,1,1\n")), "SELECT id FROM t"))
        .containsExactly("x");
  }

  @Test
  void aUniqueUuidGainsValuesWithTheScale() throws SQLException {
    String url =
        shards(
            Dialect.DUCKDB,
            1,
            "CREATE TABLE t AS SELECT md5(i::text)::uuid AS id FROM range(500) r(i)")[0];
    Cluster cluster = analyzer(url).withScale(1000, List.of()).writeTo(state());
    assertThat(statistics(cluster, "t", 0).distinct()).hasValue(500_000);
  }

  @Test
  void aRefreshGivesStandInsTheirRealTypes() throws SQLException, IOException {
    String[] urls =
        shards(
            Dialect.POSTGRESQL,
            2,
            "CREATE TYPE mood AS ENUM ('sad')",
            "CREATE TABLE t (id uuid, m mood, r real, z timestamptz, mine timestamptz)",
            "CREATE TABLE kinds AS SELECT 1 AS id");
    for (int i = 0; i < 6; i++) {
      UUID id = new UUID(i, 7);
      Servers.execute(
          urls[RowHash.bucket(List.of(id), 2)],
          "INSERT INTO t VALUES ('" + id + "', 'sad', 0.1, '2024-01-01 00:00Z', now())");
    }
    ObjectNode first = Servers.source(urls[0]);
    ObjectNode second = Servers.source(urls[1]);
    String shards =
        "\"shards\": [{\"on\": [\"m-1\"], \"rows\": 1, \"source\": %s}, {\"on\": [\"m-2\"], \"rows\": 1, \"source\": %s}]"
            .formatted(first, second);
    write(
        "cluster.json",
        """
        {"version": 1, "machines": [{"name": "m", "count": 2}], "tables": [
          {"name": "t", "rows": 2, "columns": [
             {"name": "id", "type": "opaque"}, {"name": "m", "type": "opaque"},
             {"name": "r", "type": "double", "distinct": 1, "nullFraction": 0},
             {"name": "z", "type": "timestamp", "distinct": 1, "nullFraction": 0, "min": "2024-01-01 00:00:00"},
             {"name": "mine", "type": "timestamp"}],
           "placement": {"type": "hash", "columns": ["id"], %s}},
          {"name": "kinds", "columns": [{"name": "id", "type": "integer"}],
           "placement": {"type": "random", %1$s}}]}"""
            .formatted(shards));
    Cluster cluster = analyze();
    assertThat(types(cluster, "t"))
        .containsExactly("uuid", "enum mood('sad')", "real", "timestamptz", "timestamp");
    assertThat(table(cluster, "t").placement().kind()).isEqualTo(Placement.Kind.HASH);
    assertThat(rows(cluster, "SELECT r FROM t, kinds WHERE t.id = '" + new UUID(3, 7) + "'"))
        .containsExactly("0.1");
    for (String url : urls) {
      Servers.execute(url, "ALTER TYPE mood ADD VALUE 'ok'");
    }
    assertThat(types(analyze(), "t"))
        .containsExactly("uuid", "enum mood('sad','ok')", "real", "timestamptz", "timestamp");
  }

  @Test
  void aRefreshKeepsTheNanosecondsOfAnAnalyzedTimestamp() throws SQLException, IOException {
    Servers.execute(
        "jdbc:duckdb:",
        "COPY (SELECT '2024-01-01 00:00:00.000000001'::timestamp_ns AS fine) TO '"
            + folder.resolve("t.parquet")
            + "'");
    write(
        "cluster.json",
        """
    {"tables": [{"name": "t", "rows": 1, "source": {"type": "file", "path": "t.parquet"},
      "columns": [{"name": "fine", "type": "timestamp", "distinct": 1, "nullFraction": 0}]}]}""");
    assertThat(rows(analyze(), "SELECT fine FROM t"))
        .containsExactly("2024-01-01 00:00:00.000000001");
  }

  @Test
  void noDefaultCheckOrOptionHidesAColumnOrAKey() throws IOException {
    Cluster cluster =
        analyze(
            write(
                "s.sql",
                """
    CREATE TABLE public.a (
        id uuid DEFAULT gen_random_uuid() NOT NULL,
        plan text DEFAULT 'free, not null'::text,
        country character(2),
        key varchar(3) CHECK (key IS NOT NULL OR plan ~~ ')'),
        "primary key" int[] DEFAULT ARRAY[1, 2] NOT NULL,
        wait interval day to second(3),
        at timestamp(6) with time zone COLLATE pg_catalog."C",
        EXCLUDE USING gist (id WITH =)
    ) WITH (fillfactor='70');
    ALTER TABLE ONLY public.a ADD CONSTRAINT k PRIMARY KEY (id) INCLUDE (plan);
    ALTER TABLE ONLY public.a ADD CONSTRAINT u UNIQUE NULLS NOT DISTINCT (key),
        ALTER COLUMN plan SET DEFAULT 'drop', ADD type double precision;
    CREATE TABLE log (id int PRIMARY KEY);
    CREATE TABLE old_log (a uuid REFERENCES a (id)) INHERITS (public.log);
    CREATE TABLE `copy` (LIKE log, `a b` int unsigned, KEY by_id (id)) ENGINE=InnoDB;
    """));
    assertThat(
            mapAll(
                table(cluster, "a").columns(),
                c -> c.name() + " " + c.type() + (c.nullable() ? "" : "!")))
        .containsExactly(
            "id uuid!",
            "plan varchar",
            "country char(2)",
            "key varchar(3)",
            "primary key integer[]!",
            "wait interval",
            "at timestamptz",
            "type double");
    assertThat(table(cluster, "a").primaryKey()).containsExactly(0);
    assertThat(table(cluster, "log").primaryKey()).isEmpty();
    assertThat(types(cluster, "old_log")).containsExactly("integer", "uuid");
    assertThat(table(cluster, "old_log").foreignKeys()).hasSize(1);
    assertThat(types(cluster, "copy")).containsExactly("integer", "bigint");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CREATE TABLE u (a int, b) | but found \"b\"",
        "CREATE TABLE u (a int, PRIMARY KEY a) | but found \"PRIMARY KEY a\"",
        "CREATE TABLE u (a char(1) | a bracket is not closed",
        "CREATE TABLE u (a int, a text) | column a is there twice",
        "CREATE TABLE u (a int) CREATE TABLE v (a int) | semicolon",
        "CREATE TABLE u (LIKE v) | table v has not been created",
        "ALTER TABLE t ALTER a TYPE text | is not supported",
        "ALTER TABLE t ADD b int, DROP CONSTRAINT k | is not supported",
        "CRATE TABLE u (a int) | syntax error"
      })
  void aScriptThatCannotBeFollowedIsRefused(String statement, String cause) {
    assertThatThrownBy(() -> analyze(write("s.sql", "CREATE TABLE t (a int);\n" + statement)))
        .hasMessageContainingAll("line 2", cause);
  }
}
