package dev.shardplan.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.cluster.Cluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlErrorsTest {
  private static final Cluster CLUSTER =
      Cluster.parse(
          """
      {"tables": [{"name": "shop.orders", "columns": [{"name": "id", "type": "int"}, {"name": "status", "type": "text"}]}],
       "views": [{"name": "open", "sql": "SELECT id FROM orders WHERE status = 'O'"}, {"name": "broken", "sql": "SELECT idd FROM open"},
                 {"name": "hen", "sql": "SELECT * FROM egg"}, {"name": "egg", "sql": "SELECT * FROM hen"}]}""");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      -- nothing | SqlSyntaxException | there is no statement
      SELECT id FROM order_s | UnknownNameException | line 1, column 16: unknown table "order_s"; the nearest is "shop.orders"
      SELECT id, statos FROM orders | UnknownNameException | line 1, column 12: unknown column "statos"; the nearest is "status"
      SELECT p.id FROM orders o | UnknownNameException | line 1, column 8: unknown column "p.id"; the nearest is "o.id"
      SELECT uper(status) FROM orders | UnknownNameException | line 1, column 8: unknown function "uper"; the nearest is "upper"
      SELECT id FROM orders WHERE status > 5 | TypeMismatchException | line 1, column 29: cannot compare status (varchar) and 5 (integer)
      SELECT id FROM orders WHERE id = 'x' | TypeMismatchException | line 1, column 29: "x" is not a valid integer
      SELECT id FROM orders WHERE id | TypeMismatchException | line 1, column 29: expected a condition, but id is integer
      SELECT id FROM orders a, orders b | InvalidQueryException | line 1, column 8: the column "id" is ambiguous: it could be a.id or b.id
      SELECT status, count(*) FROM orders o | InvalidQueryException | line 1, column 8: the column "o.status" must be in the GROUP BY or inside an aggregate
      SELECT id FROM orders WHERE sum(id) > 1 | InvalidQueryException | line 1, column 29: an aggregate cannot stand in WHERE
      SELECT percentile_disc(id, 0.2) FROM orders | InvalidQueryException | line 1, column 8: percentile_disc needs WITHIN GROUP (ORDER BY ...), and takes no OVER
      SELECT * FROM broken | UnknownNameException | view broken: line 1, column 8: unknown column "idd"; the nearest is "id"
      SELECT * FROM hen | InvalidQueryException | view hen: view egg: line 1, column 15: a view reads itself: hen -> egg -> hen
      """)
  void anErrorIsTypedAndNamesItsPlace(String sql, String type, String message) {
    assertThatThrownBy(() -> Sql.parse(sql, CLUSTER))
        .hasMessage(message)
        .extracting(error -> error.getClass().getSimpleName())
        .isEqualTo(type);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      DELETE FROM orders | DELETE
      SELECT id FROM orders FOR UPDATE | FOR UPDATE
      SELECT TOP 3 id FROM orders | TOP
      SELECT id INTO other FROM orders | SELECT INTO
      SELECT id FROM orders QUALIFY id = 1 | QUALIFY
      SELECT id FROM orders TABLESAMPLE SYSTEM (10) | TABLESAMPLE
      SELECT lag(id) IGNORE NULLS OVER (ORDER BY id) FROM orders | IGNORE NULLS
      SELECT * EXCEPT (id) FROM orders | EXCEPT
      SELECT id FROM orders LIMIT 1, 2 | MySQL's LIMIT with a comma
      SELECT id FROM orders GROUP BY id WITH ROLLUP | MySQL's WITH ROLLUP
      SELECT id FROM orders WHERE id <=> 1 | MySQL's <=>
      SELECT id FROM orders USE INDEX (i) | MySQL's index hint
      SELECT id DIV 2 FROM orders | MySQL's DIV
      SELECT id FROM orders WHERE status REGEXP 'a' | MySQL's REGEXP
      SELECT [id] FROM orders | SQL Server's [name]
      SELECT id FROM orders WITH (NOLOCK) | SQL Server's table hint
      SELECT 1 FROM orders CROSS APPLY (SELECT 1) x | SQL Server's APPLY
      SELECT 1 FROM orders o OUTER APPLY (SELECT 1) x | SQL Server's APPLY
      SELECT id FROM orders FETCH FIRST 10 PERCENT ROWS ONLY | PERCENT
      SELECT 1 FROM orders a, orders b WHERE a.id = b.id (+) | Oracle's (+)
      SELECT id FROM orders CONNECT BY id = 1 | Oracle's CONNECT BY
      SELECT id FROM orders MINUS SELECT 1 | Oracle's MINUS
      SELECT id FROM orders LATERAL VIEW explode(x) y | Spark's LATERAL VIEW
      SELECT id FROM orders DISTRIBUTE BY id | Spark's DISTRIBUTE BY
      SELECT 1 FROM orders ANTI JOIN open ON true | ANTI JOIN
      SELECT 1 FROM orders o LEFT SEMI JOIN open ON true | SEMI JOIN
      SELECT 1 FROM orders o ASOF JOIN open ON true | ASOF JOIN
      SELECT * FROM orders PIVOT (sum(id) FOR status IN ('O')) | PIVOT
      SELECT * EXCLUDE (id) FROM orders | EXCLUDE
      SELECT id FROM orders WHERE id == 1 | ==
      SELECT id FROM orders ORDER BY id USING > | ORDER BY with USING
      SELECT 1 FROM orders JOIN open USING (id) AS j | an alias after USING
      SELECT U&'a' UESCAPE '!' | UESCAPE
      SELECT make_interval(days => 1) | a named argument
      SELECT current_user | CURRENT_USER
      WITH gone AS (DELETE FROM orders) SELECT 1 | DELETE
      SELECT TRY_CAST(status AS int) FROM orders | TRY_CAST
      WITH RECURSIVE t AS (TABLE u), u AS (TABLE t) SELECT * FROM t | mutual recursion between the items of a WITH
      """)
  void whatIsNotHandledIsRefusedByName(String sql, String feature) {
    assertThatThrownBy(() -> Sql.parse(sql, CLUSTER))
        .isInstanceOf(UnsupportedQueryException.class)
        .hasMessageContaining(feature);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT id FROM orders WHERE id = ) 1 | 34 | syntax error at ")"; expected an expression
      SELECT id, FROM orders | 12 | syntax error at "FROM"; expected an expression (as a name, this reserved word needs double quotes)
      SELECT id FROM user | 16 | syntax error at "user"; expected a name, LATERAL or "(" (as a name, this reserved word needs double quotes)
      SELECT id FROM orders GROUP id | 29 | syntax error at "id"; expected BY
      SELECT (id FROM orders | 12 | syntax error at "FROM"; expected an operator, ")" or ","
      SELECT CASE WHEN true THEN 1 FROM orders | 30 | syntax error at "FROM"; expected an operator, ELSE, END or WHEN
      SELECT id FROM orders WHERE | 28 | syntax error at the end of the statement; expected an expression
      SELECT 1 < 2 < 3 | 14 | syntax error at "<"; the test before it needs parentheses
      SELECT 'abc FROM orders | 8 | a quote is not closed
      SELECT 1 /* a /* b */ | 10 | a comment is not closed
      SELECT ‘a’ | 8 | the character U+2018 (LEFT SINGLE QUOTATION MARK) is not SQL
      """)
  void aSyntaxErrorShowsItsLineAndWhatWasExpected(String sql, int column, String problem) {
    assertThatThrownBy(() -> Sql.parse("-- first\r\n" + sql, CLUSTER))
        .isInstanceOf(SqlSyntaxException.class)
        .hasMessage(
            "line 2, column %d: %s\n  %s\n  %s^", column, problem, sql, " ".repeat(column - 1));
  }

  @Test
  void backticksAreRefusedAsMySqls() {
    assertThatThrownBy(() -> Sql.parse("SELECT `id` FROM orders", CLUSTER))
        .hasMessage("line 1, column 8: MySQL's `name` (write double quotes) is not supported");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM open",
        "SELECT max(day + 1) + min(year) AS id FROM (SELECT 1 AS day, 2 AS year) t",
        "SELECT id\n\n\n\nFROM orders;\n\n\n",
        "SELECT 4\n/\n2 AS id",
        "SELECT id FROM orders\ngo\nWHERE go.id = 1",
        "\uFEFFselect\r\n ID from SHOP.Orders;\r\n",
        "SELECT shop.orders.id FROM orders",
        "SELECT \"Orders\".\"id\" FROM shop.orders -- last",
        "WITH orders (id) AS (SELECT 1) SELECT * FROM orders"
      })
  void namesAreFoundAsPeopleWriteThem(String sql) {
    assertThat(Sql.parse(sql, CLUSTER).outputs())
        .singleElement()
        .satisfies(output -> assertThat(output.name()).isEqualToIgnoringCase("id"));
  }
}
