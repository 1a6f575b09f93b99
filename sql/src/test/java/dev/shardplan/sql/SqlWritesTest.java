package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.logical.CreateTable;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.Write;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlWritesTest {
  private static final Cluster CLUSTER =
      Cluster.parse(
          """
      {"tables": [
        {"name": "t", "primaryKey": ["k"], "columns": [{"name": "k", "type": "int"}, {"name": "s", "type": "varchar(3)"},
           {"name": "m", "type": "decimal(4,1)"}, {"name": "p", "type": "boolean"}, {"name": "ss", "type": "varchar(2)[]"}]},
        {"name": "log", "columns": [{"name": "k", "type": "bigint"}, {"name": "set", "type": "text"}, {"name": "doc", "type": "json"}]}],
       "views": [{"name": "v", "sql": "SELECT k FROM t"}, {"name": "bad", "sql": "DELETE FROM t"}]}""");

  private static Write write(String sql) {
    return (Write) Sql.parseStatement(sql, CLUSTER);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      INSERT INTO tt VALUES (1) | line 1, column 13: unknown table "tt"; the nearest is "t"
      INSERT INTO t (k, z) VALUES (1, 2) | line 1, column 13: unknown column "z"
      INSERT INTO t (k, k) VALUES (1, 2) | the column "k" is given two values
      INSERT INTO t (k, s) VALUES (1) | line 1, column 22: the INSERT has 1 values for 2 columns
      INSERT INTO log SELECT 1, 2, 3, 4 | the INSERT has 4 values for 3 columns
      INSERT INTO t VALUES (1), (2, 'a') | the rows of VALUES must all have the same length
      INSERT INTO t (s) VALUES ('a') | the column "k" is NOT NULL and has no default
      INSERT INTO t DEFAULT VALUES | the column "k" is NOT NULL and has no default
      UPDATE t SET k = DEFAULT | line 1, column 18: the column "k" is NOT NULL and has no default
      INSERT INTO t VALUES (1, 'abcd') | line 1, column 26: the value "abcd" (String) has more than the 3 characters
      UPDATE t SET s = 1234 WHERE false | has more than the 3 characters
      UPDATE t SET ss = '{a,abc}' | has more than the 2 characters
      UPDATE t SET m = 999.95 | is out of range for decimal(4,1)
      UPDATE t SET k = '1.5' | "1.5" is not a valid integer
      UPDATE t SET k = s | line 1, column 18: the column "k" is integer, but s is varchar(3); cast it
      UPDATE t SET k = '1'::text | the column "k" is integer
      UPDATE t SET p = 1 | the column "p" is boolean
      INSERT INTO t VALUES ('1') LIMIT 1 | the column "k" is integer
      UPDATE t SET k = 1, k = 2 | line 1, column 21: the column "k" is given two values
      UPDATE t SET (k, s) = (1, 'a', 2) | SET has 3 values for 2 columns
      UPDATE t SET (k, s) = (SELECT 1) | the subquery gives 1 columns where 2 is expected
      UPDATE t SET k = max(k) | an aggregate cannot stand in SET
      UPDATE t SET k < 1 | syntax error at "<"; expected "="
      UPDATE t x SET k = t.k | unknown column "t.k"
      UPDATE t SET m = k FROM log | the column "k" is ambiguous
      UPDATE t SET m = 1 FROM (SELECT t.k) x | unknown column "t.k"
      VALUES (DEFAULT) | DEFAULT can stand only in the VALUES of an INSERT, or in SET
      WITH w AS (SELECT 1 AS k) DELETE FROM w | unknown table "w"
      CREATE TABLE v AS SELECT 1 | there is already a table or a view "v"
      CREATE TABLE n AS SELECT k, k FROM t | two columns are named "k"
      CREATE TABLE n (a, b) AS SELECT 1 | n has 1 columns, but 2 names are given
      CREATE TABLE n (a) AS SELECT k FROM t DISTRIBUTED BY (k) | unknown column "k"
      CREATE TABLE n AS TABLE log DISTRIBUTED BY (doc) | cannot distribute rows by doc
      """)
  void aWrongWriteIsRefused(String sql, String message) {
    assertThatThrownBy(() -> Sql.parseStatement(sql, CLUSTER))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      INSERT INTO t VALUES (1) RETURNING k | RETURNING
      DELETE FROM t RETURNING * | RETURNING
      UPDATE t SET k = 1 WHERE k = 2 RETURNING k | RETURNING
      INSERT INTO t AS x SELECT k FROM log ON CONFLICT DO NOTHING | ON CONFLICT
      INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE k = 2 | MySQL's ON DUPLICATE KEY
      INSERT INTO t OVERRIDING SYSTEM VALUE VALUES (1) | OVERRIDING
      MERGE INTO t USING log ON true WHEN MATCHED THEN DELETE | MERGE
      WITH w AS (SELECT 1) MERGE INTO t USING w ON true WHEN MATCHED THEN DELETE | MERGE
      WITH w AS (UPDATE t SET k = 1) SELECT 1 | UPDATE inside a WITH
      DELETE FROM v | writing to the view "v"
      SELECT * FROM bad | DELETE, where a query is expected,
      DELETE FROM t WHERE CURRENT OF c | WHERE CURRENT OF
      UPDATE ONLY t SET k = 1 | ONLY
      UPDATE t SET ss[1] = 'a' | setting an element
      CREATE TABLE n (a int) | CREATE TABLE with the types of its columns
      CREATE TEMP TABLE n AS SELECT 1 | CREATE TEMP
      CREATE TABLE IF NOT EXISTS n AS SELECT 1 | IF NOT EXISTS
      CREATE TABLE n AS TABLE t WITH NO DATA | WITH NO DATA
      DELETE FROM log WHERE random() < 0.5 | a volatile choice of rows to delete in "log"
      UPDATE log SET k = 1 FROM (SELECT random() AS r) x WHERE r < k | a volatile choice of rows to update
      """)
  void whatIsLackingIsRefusedByName(String sql, String feature) {
    assertThatThrownBy(() -> Sql.parseStatement(sql, CLUSTER))
        .isInstanceOf(UnsupportedQueryException.class)
        .hasMessageContaining(feature);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "insert into log default values",
        "INSERT INTO log (SELECT k, s FROM t)",
        "INSERT INTO t (ss, k) SELECT '{a}', '1' FROM log ORDER BY log.k LIMIT 2",
        "INSERT INTO db.public.t VALUES (1.5, 12, 1, 'yes'), ((SELECT max(k) FROM log), DEFAULT, $1, NULL)",
        "WITH t AS (SELECT 1 AS k) INSERT INTO t TABLE t",
        "UPDATE log SET set = set, doc = '{}'::jsonb, k = random()",
        "UPDATE log set SET (set) = ROW(set.k)",
        "UPDATE t SET (s, m) = (DEFAULT, (SELECT 1)), (k, p) = ((SELECT 1, true) UNION SELECT 1, true)",
        "UPDATE t x SET s = x::text",
        "UPDATE log SET k = t.k FROM t, v WHERE t.k < log.k",
        "DELETE FROM t USING log JOIN v USING (k) WHERE random() < 0.5"
      })
  void theRowsOfAWriteHaveTheTypesOfItsTable(String sql) {
    Write write = write(sql);
    List<Type> stored = mapAll(write.table().columns(), Table.Attribute::type);
    assertThat(mapAll(write.rows().outputs(), output -> output.column().type()))
        .isEqualTo(concat(stored, mapAll(write.assigned(), stored::get)));
  }

  @Test
  void aParameterTakesItsColumnsTypeButNotItsLength() {
    assertThat(write("INSERT INTO t VALUES (?, ?, ?)").parameters())
        .containsExactlyInAnyOrder(
            new Parameter("1", Type.INTEGER),
            new Parameter("2", Type.VARCHAR),
            new Parameter("3", Type.decimal(4, 1)));
  }

  @ParameterizedTest
  @CsvSource({"t.k = log.k, 0", "t.m = log.k, 2"})
  void matchesAreNumberedOnlyIfARowCanHaveSeveral(String condition, int windows) {
    assertThat(
            Subplans.nodes(
                write("UPDATE log SET set = t.s FROM t WHERE " + condition).rows().root()))
        .filteredOn(Window.class::isInstance)
        .hasSize(windows);
  }

  @Test
  void aNewTableHasItsColumnsAndItsDistribution() {
    CreateTable create =
        (CreateTable)
            Sql.parseStatement(
                "CREATE TABLE N (Id) AS SELECT k, NULL AS Note FROM t DISTRIBUTED BY (ID)",
                CLUSTER);
    assertThat(create.name()).isEqualTo("n");
    assertThat(
            mapAll(
                create.query().outputs(), output -> output.name() + " " + output.column().type()))
        .containsExactly("id integer", "note varchar");
    assertThat(create.destination()).isEqualTo(Destination.hashedOn(List.of("id")));
  }
}
