package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.SqlText;
import java.sql.SQLException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Any text goes into a query as a constant, and comes back as it was, also from a nested value. */
class TextRoundTripTest {
  private static final Type NESTED = Type.parse("struct(a varchar)[]");

  @Provide
  Arbitrary<List<String>> texts() {
    return Arbitraries.of(
            "'", "\"", "\\", "\\N", "NULL", "?", "$1", "%s", "--", "{", "}", "(", ")", ",", " ",
            "\t", "\n", "\r", "\013", "\\.", "é😀")
        .list()
        .ofMaxSize(5)
        .map(pieces -> String.join("", pieces))
        .list()
        .ofSize(12);
  }

  @Property(tries = 5, seed = "1")
  void throughPostgres(@ForAll("texts") List<String> texts) throws SQLException {
    check(
        Servers.database(Servers.postgresUrl("postgres")), texts, SqlText.of("ARRAY[ROW(\"'?\")]"));
  }

  @Property(tries = 5, seed = "1")
  void throughDuckDb(@ForAll("texts") List<String> texts) throws SQLException {
    check(
        DuckDb.FOR_FILES,
        texts,
        DuckDbType.parse("STRUCT(a VARCHAR)[]").text(SqlText.of("[{a: \"'?\"}]")));
  }

  private static void check(Database database, List<String> texts, SqlText nested)
      throws SQLException {
    RowReader reader =
        RowReader.of(List.of(new Column("plain", Type.VARCHAR), new Column("nested", NESTED)));
    try (Session session = database.open()) {
      for (String text : texts) {
        SqlText query =
            SqlText.of(
                "SELECT \"'?\", %s FROM (SELECT CAST(%s AS text) AS \"'?\") AS t",
                nested, SqlText.parameter(text));
        try (Session.Cursor<Object[]> rows = session.values(query, reader)) {
          assertThat(rows.next()).containsExactly(text, List.of(new Struct(List.of(text))));
          assertThat(rows.next()).isNull();
        }
      }
    }
  }
}
