package dev.shardplan.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.sql.Sql;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * The classic examples of relational algebra: each gives its rows in query JSON, by the plan that
 * SQL gets.
 */
class TextbookQueriesTest {
  private static DynamicTest example(String name, String sql, String json, String rows) {
    return DynamicTest.dynamicTest(
        name,
        () -> {
          assertThat(Bookshop.rows(Bookshop.json(json))).isEqualTo(rows);
          assertThat(Bookshop.planOf(Bookshop.json(json)))
              .isEqualTo(Bookshop.planOf(Sql.parse(sql, Bookshop.CLUSTER)));
        });
  }

  @TestFactory
  Stream<DynamicTest> joins() {
    return Stream.of(
        example(
            "two left joins",
            "SELECT b.title, a.last_name AS author, t.last_name AS translator FROM books b LEFT JOIN authors a ON b.author_id = a.id LEFT JOIN staff t ON b.translator_id = t.id ORDER BY b.id",
            """
        {from: {table: "books", as: "b"},
         join: [{type: "left", table: "authors", as: "a"},
                {type: "left", table: "staff", as: "t", on: {"b.translator_id": {column: "t.id"}}}],
         select: ["b.title", {author: "a.last_name", translator: "t.last_name"}], orderBy: "b.id"}""",
            "Fjord Moen Berg; Tide Costa -; Moss Moen Lima; Anon - -"),
        example(
            "right join",
            "SELECT title, e.last_name AS editor FROM books b RIGHT JOIN staff e ON editor_id = e.id ORDER BY b.id, e.id",
            """
        {from: {table: "books", as: "b"}, join: {type: "right", table: "staff", as: "e", on: "editor_id = e.id"},
         select: ["title", {editor: "e.last_name"}], orderBy: ["b.id", "e.id"]}""",
            "Fjord Lima; Tide Lima; - Berg; - Sand"),
        example(
            "three full joins",
            "SELECT title, a.last_name, e.id, t.id FROM books FULL JOIN authors a ON author_id = a.id FULL JOIN staff e ON editor_id = e.id FULL JOIN staff t ON translator_id = t.id",
            """
        {from: "books", select: ["title", "a.last_name", "e.id", "t.id"],
         join: [{type: "full", table: "authors", as: "a"},
                {type: "full", table: "staff", as: "e", on: "editor_id = e.id"},
                {type: "full", table: "staff", as: "t", on: "translator_id = t.id"}]}""",
            "- - - 9; - - 7 -; - - 9 -; - Oti - -; Anon - - -; Fjord Moen 8 7; Moss Moen - 8; Tide Costa 8 -"),
        example(
            "inner join on the declared key",
            "SELECT title, first_name, last_name FROM books JOIN authors ON author_id = authors.id ORDER BY books.id",
            "{from: 'books', join: 'authors', select: ['title', 'first_name', 'last_name'], orderBy: 'books.id'}",
            "Fjord Ida Moen; Tide Rui Costa; Moss Ida Moen"),
        example(
            "join with a renamed column",
            "SELECT title, last_name AS translator FROM books JOIN staff ON translator_id = staff.id",
            "{from: 'books', join: {table: 'staff', on: {translator_id: {column: 'staff.id'}}}, select: ['title', {translator: 'last_name'}]}",
            "Fjord Berg; Moss Lima"),
        example(
            "theta join of all columns",
            "SELECT * FROM authors JOIN countries ON home = code",
            "{from: 'authors', join: {table: 'countries', on: 'home == code'}}",
            "1 Ida Moen NO NO Norway; 2 Rui Costa PT PT Portugal"),
        example(
            "natural join on two columns",
            "SELECT * FROM sales NATURAL JOIN (SELECT book_id - 1 AS book_id, copies - 6 AS copies, site FROM web_sales) w",
            """
        {from: "sales", join: {natural: true, as: "w", query: {from: "web_sales",
           select: [{book_id: {"-": ["book_id", 1]}, copies: {"-": ["copies", 6]}}, "site"]}}}""",
            "1 3 1 north a.example; 1 3 3 south a.example"),
        example(
            "product",
            "SELECT code, site FROM countries, web_sales",
            "{from: ['countries', 'web_sales'], select: ['code', 'site']}",
            "KE a.example; KE b.example; NO a.example; NO b.example; PT a.example; PT b.example"));
  }

  @TestFactory
  Stream<DynamicTest> selectionsGroupsAndSets() {
    return Stream.of(
        example(
            "projection",
            "SELECT code FROM countries",
            "{from: 'countries', select: 'code'}",
            "KE; NO; PT"),
        example(
            "selection",
            "SELECT * FROM books WHERE price > 30",
            "{from: 'books', where: {price: {gt: 30}}}",
            "3 Moss 40 1 8 -"),
        example(
            "selection, then projection",
            "SELECT title, author_id FROM books WHERE price > 20",
            "{from: 'books', where: {price: {gt: 20}}, select: ['title', 'author_id']}",
            "Moss 1; Tide 2"),
        example(
            "average by group",
            "SELECT round(avg(copies), 1) AS mean, shop FROM sales GROUP BY shop",
            "{from: 'sales', groupBy: 'shop', select: [{mean: {round: [{avg: 'copies'}, 1]}}, 'shop']}",
            "1.5 north; 3.0 south"),
        example(
            "grouping of a filtered product",
            "SELECT books.id, title, sum(copies) AS sold FROM books, sales WHERE books.id = book_id GROUP BY books.id, title ORDER BY books.id",
            """
        {from: ["books", "sales"], where: {"books.id": {column: "book_id"}}, groupBy: ["books.id", "title"],
         select: ["books.id", "title", {sold: {sum: "copies"}}], orderBy: "books.id"}""",
            "1 Fjord 8; 2 Tide 1; 3 Moss 0"),
        example(
            "count over a nested union of joins",
            """
        SELECT title, count(*) AS n FROM (
          SELECT title FROM books JOIN sales ON book_id = books.id WHERE sales.id IN (1, 2, 3, 5)
          UNION ALL SELECT title FROM books JOIN web_sales ON book_id = id WHERE copies IN (9, 4)) AS titles
        GROUP BY title ORDER BY count(*) DESC""",
            """
        {from: {as: "titles", query: {all: true, union: [
           {from: "books", join: "sales", where: {"sales.id": [1, 2, 3, 5]}, select: "title"},
           {from: "books", join: {table: "web_sales", on: "book_id = id"}, where: {copies: {in: [9, 4]}}, select: "title"}]}},
         groupBy: "title", select: ["title", {n: {count: "*"}}], orderBy: {desc: {count: "*"}}}""",
            "Fjord 3; Tide 2; Anon 1"),
        example(
            "intersection",
            "SELECT id FROM books WHERE id > 1 INTERSECT SELECT book_id FROM sales WHERE copies <> 0",
            """
        {intersect: [{from: "books", where: {id: {gt: 1}}, select: "id"},
                     {from: "sales", where: {copies: {ne: 0}}, select: "book_id"}]}""",
            "2"),
        example(
            "having",
            "SELECT shop, sum(copies) AS sold FROM sales GROUP BY shop HAVING shop = 'north'",
            "{from: 'sales', groupBy: 'shop', select: ['shop', {sold: {sum: 'copies'}}], having: {shop: 'north'}}",
            "north 6"),
        example(
            "two distinct counts",
            "SELECT book_id, count(DISTINCT shop) AS a, count(DISTINCT copies) AS b FROM (SELECT book_id, shop, copies FROM sales) s GROUP BY book_id",
            """
        {from: {query: {from: "sales", select: ["book_id", "shop", "copies"]}, as: "s"}, groupBy: "book_id",
         select: ["book_id", {a: {count: "shop", distinct: true}, b: {count: "copies", distinct: true}}]}""",
            "1 2 2; 2 1 1; 3 1 1"));
  }
}
