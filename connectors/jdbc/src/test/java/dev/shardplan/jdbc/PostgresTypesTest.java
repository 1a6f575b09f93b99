package dev.shardplan.jdbc;

import static dev.shardplan.jdbc.Sources.run;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.type.OpaqueValue;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every type of PostgreSQL gives the server's own answers, or is refused. */
class PostgresTypesTest {
  /** These have no input function, so a column of them holds only NULL here. */
  private static final Set<String> INTERNAL =
      Set.of(
          "gtsvector",
          "pg_brin_bloom_summary",
          "pg_brin_minmax_multi_summary",
          "pg_dependencies",
          "pg_mcv_list",
          "pg_ndistinct",
          "pg_node_tree",
          "ghstore",
          "ltree_gist");

  /** All but the pseudo-types, and the rows of catalogs that hold one, which no column can have. */
  private static final String TYPES =
      """
      SELECT format_type(t.oid, -1), e.typname, t.oid <> e.oid, e.typrelid <> 0, format_type(e.oid, -1)
      FROM pg_type t JOIN pg_type e ON t.oid IN (e.oid, e.typarray)
      WHERE e.typtype <> 'p' AND NOT EXISTS (SELECT FROM pg_type WHERE typarray = e.oid)
        AND NOT EXISTS (SELECT FROM pg_attribute JOIN pg_type p ON p.oid = atttypid
          WHERE attrelid = e.typrelid AND (p.typtype = 'p' OR p.typname = '_pg_statistic'))
      """;

  private record Listed(
      String spelling, String name, boolean isArray, boolean isRow, String element) {}

  @TempDir static Path folder;
  private static String url;
  private static int tables;

  @BeforeAll
  static void createDatabase() throws SQLException {
    url = Servers.create(Dialect.POSTGRESQL, folder, "every_type");
    Servers.execute(
        url,
        "CREATE EXTENSION citext; CREATE EXTENSION cube; CREATE EXTENSION hstore; CREATE EXTENSION ltree; CREATE EXTENSION seg",
        "CREATE TYPE mood AS ENUM ('sad', 'it''s \"ok\"'); CREATE DOMAIN price AS numeric(5,2)",
        "CREATE SCHEMA samples; CREATE DOMAIN samples.own_mood AS mood; CREATE DOMAIN samples.moods AS mood[]",
        "CREATE TYPE address AS (country char(3), \"the mood\" samples.own_mood, floors int[], size numeric, flag boolean)",
        "CREATE TYPE visit AS (place address, days int4range)");
  }

  private static ObjectNode source(String table) {
    return Servers.source(url).put("schema", "samples").put("table", table);
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  @Test
  void eachGivesTheServersAnswersOrIsRefused() throws IOException, SQLException {
    Map<String, List<String>> samples =
        Sample.lines("postgres-values.txt")
            .map(line -> List.of(line.split(" \\| ")))
            .collect(toMap(parts -> parts.get(0), parts -> parts.subList(1, parts.size())));
    try (Connection referee = Servers.connect(url);
        Statement statement = referee.createStatement()) {
      List<Listed> types =
          Queries.list(
              referee,
              SqlText.of(TYPES + " AND e.typnamespace <> CAST('samples' AS regnamespace)"),
              row ->
                  new Listed(
                      row.getString(1),
                      row.getString(2),
                      row.getBoolean(3),
                      row.getBoolean(4),
                      row.getString(5)));
      assertThat(types).hasSizeGreaterThan(500);
      statement.execute("SET TimeZone = UTC");
      for (int i = 0; i < types.size(); i++) {
        statement.execute(creation("samples.of" + i, types.get(i), samples));
      }
      SoftAssertions all = new SoftAssertions();
      try (Snapshots snapshots = new Snapshots();
          SourceConnection catalog = SourceConnection.open(source("of0"), "t", folder, referee)) {
        TypeCheck check = new TypeCheck(folder, referee, snapshots);
        for (int i = 0; i < types.size(); i++) {
          String table = "of" + i;
          Type type = catalog.columnsOf("samples", table).get("v");
          all.assertThatCode(
                  () ->
                      assertReadBack(
                          referee, table, check.check(source(table), "samples." + table, type)))
              .as(types.get(i).spelling)
              .doesNotThrowAnyException();
        }
      }
      all.assertAll();
    }
  }

  private static String creation(String table, Listed type, Map<String, List<String>> samples) {
    List<String> rows = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      String value;
      if (samples.containsKey(type.name)) {
        value = "CAST(" + quoted(samples.get(type.name).get(i)) + " AS " + type.element + ")";
      } else if (type.isRow) {
        value =
            "(SELECT own FROM "
                + type.element
                + " own ORDER BY CAST(own AS text) OFFSET "
                + i / 2
                + " LIMIT 1)";
      } else {
        assertThat(INTERNAL).as("types without sample values").contains(type.name);
        value = "CAST(NULL AS " + type.element + ")";
      }
      rows.add(
          "("
              + (i + 1)
              + ", "
              + (type.isArray ? "ARRAY[" + value + ", CAST(NULL AS " + type.element + ")]" : value)
              + ")");
    }
    return "CREATE TABLE "
        + table
        + " (id integer, v "
        + type.spelling
        + "); INSERT INTO "
        + table
        + " VALUES "
        + String.join(", ", rows)
        + ", (4, NULL)";
  }

  /** What we show is, to the server, the stored value down to its text. */
  private static void assertReadBack(Connection referee, String table, List<String> shown)
      throws SQLException {
    assertThat(shown).hasSize(4);
    String type =
        Queries.list(
                referee,
                SqlText.of(
                    "SELECT format_type(atttypid, -1) FROM pg_attribute WHERE attname = 'v' AND attrelid = CAST('samples."
                        + table
                        + "' AS regclass)"),
                row -> row.getString(1))
            .get(0);
    List<String> stored =
        Queries.list(
            referee,
            SqlText.of("SELECT CAST(v AS text) FROM samples." + table + " ORDER BY id"),
            row -> String.valueOf(row.getString(1)));
    for (int i = 0; i < shown.size(); i++) {
      if (!shown.get(i).equalsIgnoreCase(stored.get(i))) {
        assertThat(
                Queries.list(
                    referee,
                    SqlText.of(
                        "SELECT v = CAST(CAST(%s AS text) AS "
                            + type
                            + ") FROM samples."
                            + table
                            + " WHERE id = "
                            + (i + 1),
                        SqlText.parameter(shown.get(i))),
                    row -> row.getBoolean(1)))
            .as("%s is shown as %s", stored.get(i), shown.get(i))
            .containsExactly(true);
      }
    }
  }

  private static Cluster holding(String value, String declared) throws SQLException {
    String table = "one" + tables++;
    Servers.execute(url, "CREATE TABLE samples." + table + " AS SELECT " + value + " AS v");
    return Sources.cluster(
        folder, 1, Sources.table("t", "v " + declared).set("source", source(table)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'infinity'::date | date | infinity",
        "'-infinity'::timestamp | timestamp | -infinity",
        "'infinity'::timestamptz | timestamptz | infinity",
        "'infinity'::timestamptz | timestamp | infinity",
        "'infinity'::date | opaque | infinity",
        "'NaN'::numeric | decimal | NaN",
        "'24:00'::time | time | 24:00",
        "'{infinity}'::date[] | date[] | infinity",
        "'{{1},{2}}'::int[] | integer[] | {{1},{2}}",
        "'[0:1]={1,2}'::int[] | integer[] | [0:1]",
        "'{1.25}'::numeric[] | decimal(3,1)[] | does not fit column v",
        "0.1::float8 | real | declare it as double",
        "'sad'::mood | enum('ok') | label",
        "'sad'::text | enum('ok') | label",
        "now()::timestamp | timestamptz | cannot be read as",
        "NULL::address | struct(a integer) | cannot be read as"
      })
  void aValueThatWeCannotHoldIsAnError(String value, String declared, String message)
      throws SQLException {
    Cluster cluster = holding(value, declared);
    assertThatThrownBy(() -> run(cluster, "SELECT v FROM t"))
        .isInstanceOf(ShardplanException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::text | uuid | v = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
        "'{\"a\":1.0}'::json | jsonb | v = '{\"a\": 1}'",
        "'Ab'::text | citext | v = 'aB'",
        "'Ab'::citext | varchar | v = 'Ab' AND v <> 'ab'",
        "'b'::text | enum('c','b','a') | v > 'c' AND v <= 'b'",
        "'sad'::mood | enum('new','it''s \"ok\"','sad') | v > 'new' AND v <> 'new'",
        "'{{1},{2}}'::int[] | integer[][] | v = '{{1},{2}}'",
        "'sad'::samples.own_mood | enum('sad','it''s \"ok\"') | v = 'sad'",
        "ARRAY['{sad}'::samples.moods, NULL::samples.moods] | enum('sad')[][] | v = '{{sad},NULL}'",
        "'{1}'::int[] | bigint[] | v = '{1}'",
        "0.1::real | double | v > 0.1",
        "0.5::float8 | real | v = 0.5",
        "'2024-01-01 02:00+02'::timestamptz | timestamp | v >= '2024-01-01' AND v < '2024-01-01 01:00'",
        "'infinity'::date | opaque(date) | v IS NOT NULL",
        "'(,)'::visit | opaque | v IS NOT NULL",
        "'(,)'::visit | opaque(visit) | v IS NOT NULL"
      })
  void aColumnMayBeDeclaredAsAnotherType(String value, String declared, String condition)
      throws SQLException {
    assertThat(run(holding(value, declared), "SELECT v FROM t WHERE " + condition)).hasSize(1);
  }

  @Test
  void aPushedFilterDoesNotHideAnUnknownLabel() throws SQLException {
    Cluster cluster = holding("'sad'::mood", "enum('a','b')");
    assertThatThrownBy(() -> run(cluster, "SELECT count(*) FROM t WHERE v > 'a'"))
        .hasMessageEndingWith(
            "column v holds a label that its declared enum lacks; add it, or analyze again");
  }

  @Test
  void anOpaqueColumnGivesTheValuesOfItsStoredType() throws SQLException {
    Servers.execute(
        url,
        "CREATE TABLE samples.carried AS SELECT md5('')::uuid u, '{1}'::int[] l, 'a'::char(3) c, int4range(1, 2) r");
    try (Stream<Object[]> rows =
        Sources.open(folder, source("carried"), "u opaque", "l opaque", "c opaque", "r opaque")
            .scan()) {
      assertThat(rows.iterator().next())
          .containsExactly(
              UUID.fromString("d41d8cd9-8f00-b204-e980-0998ecf8427e"),
              List.of(1L),
              "a",
              new OpaqueValue("int4range", "[1,2)"));
    }
  }
}
