package dev.shardplan.query;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.query.Bookshop.TABLES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What makes long joins quick changes none of their meaning. */
class LongJoinsTest {
  @Test
  void twoJoinsOfOneRelationDoNotSeeEachOther() {
    Relation authors = TABLES.scan("authors", "a");
    Relation written =
        TABLES.scan("books", "b").join(authors, column("b.author_id").eq(column("a.id")));
    Relation edited =
        written.join(TABLES.scan("staff", "x"), column("x.id").eq(column("editor_id")));
    Relation placed =
        written.join(TABLES.scan("countries", "x"), column("x.code").eq(column("home")));
    assertThat(Bookshop.rows(placed.select(column("b.id"), column("x.country"))))
        .isEqualTo("1 Norway; 2 Portugal; 3 Norway");
    assertThat(Bookshop.rows(edited.select(column("b.id"), column("x.last_name"))))
        .isEqualTo("1 Lima; 2 Lima");
    assertThat(Bookshop.rows(written.crossJoin(authors).aggregate(Terms.count()))).isEqualTo("9");
    assertThatThrownBy(() -> written.select(column("x.id")))
        .isInstanceOf(UnknownNameException.class);
    assertThatThrownBy(() -> edited.select(column("country")))
        .isInstanceOf(UnknownNameException.class);
  }

  @Test
  void namesAmongManyColumnsAreFoundAsAmongFew() {
    Relation rows = TABLES.scan("countries", "shop.c");
    for (int i = 0; i < 200; i++) {
      rows = rows.join(TABLES.scan("staff", "S" + i), column("s" + i + ".ID").eq(7));
    }
    Relation early = rows;
    Relation late = early.join(TABLES.scan("books"), column("books.id").eq(2));
    assertThat(
            late.select(column("C.Code"), column("shop.c.country"), column("TITLE")).columnNames())
        .hasSize(3);
    assertThatThrownBy(() -> late.select(column("last_name")))
        .hasMessageContaining("it could be S0.last_name or S1.last_name");
    assertThatThrownBy(() -> early.select(column("title")))
        .isInstanceOf(UnknownNameException.class);
  }

  /**
   * Each table's {@code next} is a foreign key to the following table, and in one of them it can be
   * NULL.
   */
  @ParameterizedTest
  @CsvSource({"-1, t0.k, 1, 1; 2", "-1, t1.k, 1, 1; 2", "-1, t20.k, 20, 1; 2", "3, t0.k, 4, 2"})
  void aChainOfForeignKeysIsCutBackToWhatIsRead(
      int nullable, String selected, int scans, String rows) {
    int length = 300;
    String tables =
        IntStream.rangeClosed(0, length)
            .mapToObj(
                i ->
                    """
        {"name": "t%s", "columns": [{"name": "k", "type": "int"}, {"name": "next", "type": "int", "nullable": %s}], "primaryKey": "k",
         "foreignKeys": {"columns": "next", "references": {"table": "t%s"}}, "source": {"type": "inline", "rows": [[1, 2], [2, %s]]}}"""
                        .formatted(
                            i, i == nullable, Math.min(i + 1, length), i == nullable ? null : 1))
            .collect(joining(", "));
    Cluster cluster = Cluster.parse("{\"tables\": [" + tables + "]}");
    String joins =
        IntStream.range(0, length)
            .mapToObj(i -> " JOIN t%s ON t%s.next = t%s.k".formatted(i + 1, i, i + 1))
            .collect(joining());
    LogicalPlan query = Sql.parse("SELECT " + selected + " FROM t0" + joins, cluster);
    assertThat(
            Bookshop.nodes(Optimizer.forCluster(cluster).withoutPricedRewrites().optimize(query)))
        .filteredOn(node -> node.operator() instanceof Operator.Scan)
        .hasSize(scans);
    assertThat(Bookshop.rows(query, cluster)).isEqualTo(rows);
  }
}
