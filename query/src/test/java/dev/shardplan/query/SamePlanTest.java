package dev.shardplan.query;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.query.Bookshop.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.builder.TypedTerms;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.sql.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One query, written by hand in SQL, query JSON, algebra JSON and Java, gets one plan. */
class SamePlanTest {
  private record Query(String rows, String sql, String json, String algebra, Relation java) {}

  private static final Field<Integer> ID = Field.of("id", Integer.class);
  private static final Field<Integer> PRICE = Field.of("price", Integer.class);
  private static final Field<String> TITLE = Field.of("title", String.class);
  private static final Field<Integer> BOOK = Field.of("book_id", Integer.class);
  private static final Field<Integer> COPIES = Field.of("copies", Integer.class);
  private static final Relation BOOKS = TABLES.scan("books");
  private static final Relation WEB = TABLES.scan("web_sales");

  private static Query join(JoinType type, String sql, String algebraType, String rows) {
    return new Query(
        rows,
        sql,
        "{from: 'books', join: {type: '%s', table: 'web_sales', on: {id: {column: 'book_id'}}}, select: 'title'}"
            .formatted(Names.of(type)),
        "{field: 'title', selection: {type: '%s-join', base: 'books', head: 'web_sales', condition: {type: 'eq', base: 'id', head: 'book_id'}}}"
            .formatted(algebraType),
        BOOKS.join(type, WEB, ID.eq(BOOK)).select(TITLE));
  }

  private static Query combination(SetOperation.Kind kind, String word, boolean all, String rows) {
    return new Query(
        rows,
        "SELECT book_id FROM sales %s %s SELECT book_id FROM web_sales"
            .formatted(word, all ? "ALL" : ""),
        "{%s: [{from: 'sales', select: 'book_id'}, {from: 'web_sales', select: 'book_id'}], all: %s}"
            .formatted(word, all),
        "{type: '%s', all: %s, base: {field: 'book_id', selection: 'sales'}, head: {field: 'book_id', selection: 'web_sales'}}"
            .formatted(Names.of(kind), all),
        TABLES.scan("sales").select(BOOK).combine(kind, all, List.of(WEB.select(BOOK))));
  }

  private static List<Query> joinsAndSets() {
    return List.of(
        join(
            JoinType.INNER,
            "SELECT title FROM books JOIN web_sales ON id = book_id",
            "theta",
            "Anon; Tide"),
        join(
            JoinType.LEFT,
            "SELECT title FROM books LEFT JOIN web_sales ON id = book_id",
            "left",
            "Anon; Fjord; Moss; Tide"),
        join(
            JoinType.RIGHT,
            "SELECT title FROM books RIGHT JOIN web_sales ON id = book_id",
            "right",
            "Anon; Tide"),
        join(
            JoinType.FULL,
            "SELECT title FROM books FULL JOIN web_sales ON id = book_id",
            "full",
            "Anon; Fjord; Moss; Tide"),
        join(
            JoinType.SEMI,
            "SELECT title FROM books WHERE EXISTS (SELECT * FROM web_sales WHERE id = book_id)",
            "semi",
            "Anon; Tide"),
        join(
            JoinType.ANTI,
            "SELECT title FROM books WHERE NOT EXISTS (SELECT * FROM web_sales WHERE id = book_id)",
            "anti",
            "Fjord; Moss"),
        combination(SetOperation.Kind.UNION, "union", false, "1; 2; 3; 4"),
        combination(SetOperation.Kind.UNION, "union", true, "1; 1; 1; 2; 2; 3; 4"),
        combination(SetOperation.Kind.INTERSECTION, "intersect", false, "2"),
        combination(SetOperation.Kind.INTERSECTION, "intersect", true, "2"),
        combination(SetOperation.Kind.DIFFERENCE, "except", false, "1; 3"),
        combination(SetOperation.Kind.DIFFERENCE, "except", true, "1; 1; 1; 3"),
        new Query(
            "Fjord; Moss",
            "SELECT title FROM books WHERE id NOT IN (SELECT book_id FROM web_sales)",
            "{from: 'books', select: 'title', where: {id: {notIn: {query: {from: 'web_sales', select: 'book_id'}}}}}",
            "{field: 'title', selection: {type: 'null-aware-anti-join', base: 'books', head: 'web_sales', condition: {type: 'eq', base: 'id', head: 'book_id'}}}",
            BOOKS.join(JoinType.NULL_AWARE_ANTI, WEB, ID.eq(BOOK)).select(TITLE)),
        new Query(
            "- false; - false; 4 true; 9 true",
            "SELECT (SELECT copies FROM web_sales WHERE book_id = id) AS n, id IN (SELECT book_id FROM web_sales) AS sold FROM books",
            """
        {from: "books", select: {n: {query: {from: "web_sales", where: {book_id: {column: "id"}}, select: "copies"}},
                                 sold: {test: {id: {in: {query: {from: "web_sales", select: "book_id"}}}}}}}""",
            """
        {selection: "books", field: [
          {name: "n", expression: {type: "scalar", relation: {field: "copies", selection:
            {type: "selection", table: "web_sales", condition: {type: "eq", base: "book_id", head: "id"}}}}},
          {name: "sold", expression: {type: "in", base: "id", relation: {field: "book_id", selection: "web_sales"}}}]}""",
            BOOKS.select(
                Terms.scalar(inner -> inner.scan("web_sales").where(BOOK.eq(ID)).select(COPIES))
                    .as("n"),
                column("id").in(inner -> inner.scan("web_sales").select(BOOK)).as("sold"))));
  }

  private static List<Query> others() {
    Relation dear = BOOKS.where(PRICE.gt(20)).select(ID);
    return List.of(
        new Query(
            "Tide 50; Fjord 20",
            "SELECT title, price * 2 AS twice FROM books WHERE price > 5 ORDER BY twice DESC LIMIT 2 OFFSET 1",
            "{from: 'books', where: {price: {gt: 5}}, select: ['title', {twice: {'*': ['price', 2]}}], orderBy: {desc: 'twice'}, limit: 2, offset: 1}",
            """
        {type: "limit", count: 2, offset: 1, base: {type: "sort", order: {expression: "twice", descending: true}, base: {
          field: ["title", {name: "twice", expression: {type: "call", function: "*", argument: ["price", 2]}}],
          selection: {type: "selection", table: "books", condition: {type: "gt", base: "price", head: 5}}}}}""",
            BOOKS
                .where(PRICE.gt(5))
                .select(TITLE, TypedTerms.times(PRICE, 2).as("twice"))
                .orderBy(column("twice").descending())
                .limit(2, 1)),
        new Query(
            "1 3; 2 1; 3 0",
            "SELECT book_id, max(copies) AS most FROM sales GROUP BY book_id",
            "{from: 'sales', groupBy: 'book_id', select: ['book_id', {most: {max: 'copies'}}]}",
            "{type: 'grouping', base: 'sales', key: 'book_id', aggregate: {name: 'most', expression: {type: 'call', function: 'max', argument: 'copies'}}}",
            TABLES.scan("sales").groupBy(List.of(BOOK), TypedTerms.max(COPIES).as("most"))),
        new Query(
            "1; 2; 3",
            "SELECT DISTINCT book_id FROM sales",
            "{from: 'sales', select: 'book_id', distinct: true}",
            "{type: 'distinct', base: {field: 'book_id', selection: 'sales'}}",
            TABLES.scan("sales").select(BOOK).distinct()),
        new Query(
            "2 2; 4 1",
            "SELECT book_id, rank() OVER (ORDER BY copies) AS place FROM web_sales",
            "{from: 'web_sales', select: ['book_id', {place: {rank: [], over: {orderBy: 'copies'}}}]}",
            "{selection: 'web_sales', field: ['book_id', {name: 'place', expression: {type: 'call', function: 'rank', over: {order: 'copies'}}}]}",
            WEB.select(
                BOOK, TypedTerms.rank(Over.partitionBy().orderBy(COPIES.ascending())).as("place"))),
        new Query(
            "1; 2",
            "VALUES (1), (2)",
            "{from: {inline: {columns: ['column1'], rows: [[1], [2]]}}}",
            "{type: 'inline', field: ['column1'], row: [[1], [2]]}",
            TABLES.values(List.of("column1"), List.of(List.of(1), List.of(2)))),
        new Query(
            "2 2; 2 3; 3 2; 3 3",
            "WITH dear AS (SELECT id FROM books WHERE price > 20) SELECT * FROM dear a, dear b",
            "{with: {dear: {from: 'books', where: {price: {gt: 20}}, select: 'id'}}, from: [{table: 'dear', as: 'a'}, {table: 'dear', as: 'b'}]}",
            """
        {with: {name: "dear", relation: {field: "id", selection:
           {type: "selection", table: "books", condition: {type: "gt", base: "price", head: 20}}}},
         plan: {type: "cross-product", base: {type: "shared", name: "dear", as: "a"}, head: {type: "shared", name: "dear", as: "b"}}}""",
            TABLES.read(dear, "a").crossJoin(TABLES.read(dear, "b"))));
  }

  private static List<Query> queries() {
    return concat(joinsAndSets(), others());
  }

  private static LogicalPlan algebra(String text) {
    return AlgebraJson.read(
        Json.parseObjectLiteral(text, InvalidQueryException::new), Bookshop.CLUSTER);
  }

  @ParameterizedTest
  @MethodSource("queries")
  void allFourWaysGiveOnePlan(Query query) {
    String plan = Bookshop.planOf(Sql.parse(query.sql, Bookshop.CLUSTER));
    assertThat(Bookshop.planOf(Bookshop.json(query.json))).as(query.json).isEqualTo(plan);
    assertThat(Bookshop.planOf(algebra(query.algebra))).as(query.algebra).isEqualTo(plan);
    assertThat(Bookshop.planOf(query.java.build())).as(query.sql).isEqualTo(plan);
    assertThat(Bookshop.rows(query.java)).isEqualTo(query.rows);
  }

  @Test
  void divisionWhichSqlLacksGivesOnePlanInTheOtherThree() {
    Relation sales = TABLES.scan("sales");
    Relation java =
        sales.select(BOOK, column("shop")).divide(TABLES.scan("sales").select(column("shop")));
    assertThat(Bookshop.rows(java)).isEqualTo("1");
    assertThat(Bookshop.planOf(java.build()))
        .isEqualTo(
            Bookshop.planOf(
                Bookshop.json(
                    "{divide: [{from: 'sales', select: ['book_id', 'shop']}, {from: 'sales', select: 'shop'}]}")))
        .isEqualTo(
            Bookshop.planOf(
                algebra(
                    "{type: 'division', base: {field: ['book_id', 'shop'], selection: 'sales'}, head: {field: 'shop', selection: 'sales'}}")));
  }

  private static Relation countingToThree() {
    Field<Integer> n = Field.of("n", Integer.class);
    return TABLES
        .oneRow()
        .generate("generate_series", List.of(Terms.of(1), Terms.of(1)), "n", null, false)
        .recursively("r", true, r -> r.where(n.lt(3)).select(Terms.call("+", n, 1).as("n")))
        .limit(Terms.parameter("most"), Terms.of(null));
  }

  @Test
  void aRecursionWhichQueryJsonLacksGivesTheSameRowsInTheOtherThree() {
    for (LogicalPlan query :
        List.of(
            countingToThree().build(),
            Sql.parse(
                "WITH RECURSIVE r(n) AS (SELECT * FROM generate_series(1, 1) UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r LIMIT :most",
                Bookshop.CLUSTER),
            algebra(
                """
                {type: "limit", count: {type: "parameter", name: "most"}, base: {type: "recursion", name: "r", all: true,
                 base: {type: "generate", function: "generate_series", argument: [1, 1], value: "n"},
                 head: {field: [{name: "n", expression: {type: "call", function: "+", argument: ["n", 1]}}], selection:
                   {type: "selection", table: {type: "shared", name: "r"}, condition: {type: "lt", base: "n", head: 3}}}}}"""))) {
      assertThat(Bookshop.rows(query.bind(ParameterValues.of(Map.of("most", 9)))))
          .isEqualTo("1; 2; 3");
    }
  }

  @Test
  void theQueriesCoverEveryOtherOperator() {
    // No front end makes a barrier, a foreign operator or a limit on groups.
    Set<Class<?>> used =
        new HashSet<>(Set.of(Division.class, Barrier.class, Foreign.class, GroupLimit.class));
    queries()
        .forEach(
            query ->
                Subplans.nodes(query.java.build().root())
                    .forEach(node -> used.add(node.getClass())));
    Subplans.nodes(countingToThree().build().root()).forEach(node -> used.add(node.getClass()));
    assertThat(used).containsExactlyInAnyOrder(LogicalNode.class.getPermittedSubclasses());
  }
}
