package dev.shardplan.query;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.query.Bookshop.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataSourcesTest {
  private static final List<String> COLUMNS = List.of("two", "three");
  private static final List<List<String>> CODES =
      List.of(List.of("NO", "NOR"), List.of("KE", "KEN"));
  private static final Cluster DRUID =
      Cluster.of(Bookshop.STATE.deepCopy().put("engine", "druid"), Path.of(""));

  private static void assertSame(Relation java, String json, String rows) {
    assertThat(Bookshop.rows(java)).isEqualTo(rows);
    assertThat(Bookshop.planOf(Bookshop.json(json))).isEqualTo(Bookshop.planOf(java.build()));
  }

  @Test
  void inlineRowsAreScanned() {
    assertSame(
        TABLES.values(COLUMNS, CODES),
        "{from: {inline: {columns: ['two', 'three'], rows: [['NO', 'NOR'], ['KE', 'KEN']]}}}",
        "KE KEN; NO NOR");
  }

  @Test
  void aTableJoinsInlineRowsUnderAPrefixOnABuiltOrWrittenCondition() {
    for (Term condition :
        List.of(column("home").eq(column("iso_two")), DataSources.condition("home == iso_two"))) {
      assertSame(
          TABLES
              .scan("authors")
              .join(TABLES.values(COLUMNS, CODES).prefixed("iso_"), condition)
              .select(column("last_name"), column("iso_three"))
              .limit(5),
          """
          {from: "authors", select: ["last_name", "iso_three"], limit: 5,
           join: {inline: {columns: ["two", "three"], rows: [["NO", "NOR"], ["KE", "KEN"]]}, prefix: "iso_", on: "home == iso_two"}}""",
          "Moen NOR");
    }
  }

  @Test
  void aLookupHasAKeyAndAValue() {
    assertSame(
        TABLES
            .scan("authors")
            .join(
                JoinType.LEFT,
                DataSources.lookup(TABLES, "countries").prefixed("c_"),
                DataSources.condition("home == c_k"))
            .select(column("id"), column("c_v")),
        "{from: 'authors', join: {type: 'left', lookup: 'countries', prefix: 'c_', on: 'home == c_k'}, select: ['id', 'c_v']}",
        "1 Norway; 2 Portugal; 3 -");
  }

  @Test
  void aUnionPairsColumnsByName() {
    assertSame(
        DataSources.union(TABLES, List.of("sales", "web_sales")).where(column("book_id").eq(2)),
        "{from: {union: ['sales', 'web_sales']}, where: {book_id: 2}}",
        "- 2 - 9 a.example; 2 2 north 1 -");
  }

  @Test
  void aQueryIsASource() {
    assertSame(
        TABLES
            .scan("books")
            .join(
                Sql.relation("SELECT max(price) AS price FROM books", TABLES).prefixed("top_"),
                DataSources.condition("price == top_price"))
            .select(column("title")),
        "{from: 'books', select: 'title', join: {query: {from: 'books', select: {price: {max: 'price'}}}, prefix: 'top_', on: 'price == top_price'}}",
        "Moss");
  }

  @Test
  void operatorsInsideQuotesAreText() {
    assertThat(
            Bookshop.rows(
                TABLES
                    .scan("books")
                    .where(DataSources.condition("length('==&&||!''') == 8 && !(id != 1) || id==4"))
                    .select(column("id"))))
        .isEqualTo("1; 4");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT title, shop FROM books JOIN sales ON book_id = books.id",
        "SELECT title, country FROM countries JOIN authors ON home = code JOIN books ON author_id = authors.id",
        "SELECT title, site FROM web_sales RIGHT JOIN books ON book_id = id",
        "SELECT title FROM books WHERE id NOT IN (SELECT book_id FROM sales) OR price < (SELECT max(copies) FROM web_sales)",
        "SELECT a.id, b.id FROM books a JOIN books b ON a.id = b.id"
      })
  void druidHasTheWholeRightSideOnEachMachineOfAJoin(String sql) {
    assertThat(Bookshop.rows(Sql.parse(sql, DRUID), DRUID))
        .isEqualTo(Bookshop.rows(Sql.parse(sql, Bookshop.CLUSTER)));
    Plan plan = Optimizer.forCluster(DRUID).optimize(Sql.parse(sql, DRUID));
    assertThat(keepIf(Bookshop.nodes(plan), node -> node.operator() instanceof Operator.Join))
        .isNotEmpty()
        .allSatisfy(
            join -> {
              assertThat(join.machines().size() == 1 || isWhole(join.inputs().get(1), plan))
                  .isTrue();
              assertThat(((Operator.Join) join.operator()).build()).isEqualTo(Operator.Side.RIGHT);
            });
  }

  private static boolean isWhole(PhysicalNode node, Plan plan) {
    if (node.operator() instanceof Operator.Receive receive) {
      return ((Operator.Send) plan.fragments().get(receive.fragment()).root().operator()).routing()
          == Operator.Routing.BROADCAST;
    }
    return node.operator() instanceof Operator.Scan scan
        ? scan.table().name().equals("countries")
        : node.inputs().stream().allMatch(input -> isWhole(input, plan));
  }

  @Test
  void druidRefusesWhatNoBroadcastCanDo() {
    assertThatThrownBy(
            () ->
                Optimizer.forCluster(DRUID)
                    .optimize(
                        Sql.parse(
                            "SELECT * FROM books FULL JOIN sales ON book_id = books.id", DRUID)))
        .isInstanceOf(UnsupportedQueryException.class)
        .hasMessageContaining("FULL JOIN");
  }
}
