package dev.shardplan.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.query.json.QueryJson;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryJsonTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      {from: 'books', select: ['id', 'author.last_name', 'editor.last_name']} => 1 Moen Lima; 2 Costa Lima; 3 Moen -; 4 - -
      {from: 'sales', where: {'book.author.home.country': 'Portugal'}} => 2 2 north 1
      {from: {table: 'books', as: 'b'}, where: {id: 2}, select: 'b.author.*'} => 2 Rui Costa PT
      {from: 'sales', groupBy: 'book.title', select: ['book.title', {n: {sum: 'copies'}}], having: {n: {gt: 0}}} => Fjord 8; Tide 1
      {from: 'books', select: 'id', orderBy: [{asc: 'author.last_name', nulls: 'first'}, {desc: 'id'}]} => 4; 2; 3; 1
      {from: 'books', select: 'id', where: {exists: {from: 'countries', where: {code: {column: 'author.home'}}}}} => 1; 2; 3
      {from: 'countries', join: {table: 'books', type: 'left', on: {'author.home': {column: 'code'}}}, select: ['code', 'id']} => KE -; NO 1; NO 3; PT 2
      {from: 'books', select: 'id', where: {or: [{author_id: null}, {price: {gte: 10, lt: 40}, not: {title: {like: 'T%'}}}]}} => 1; 4
      {from: 'books', select: 'id', where: {author_id: {ne: null}, editor_id: {distinctFrom: 8}}} => 3
      {from: 'books', select: 'id', where: {expression: {length: 'title'}, between: [5, 9]}} => 1
      {from: 'books', select: 'id', where: {or: [{id: []}, {or: []}, {id: {notIn: [1, 2, 3]}}]}} => 4
      {from: 'books', select: 'id', where: {id: {in: {param: 'ids'}}}, orderBy: 'id', limit: {param: 'n'}, params: {ids: [4, 2, 3], n: 2}} => 2; 3
      {from: 'books', select: {c: {case: [{when: {price: {gt: 20}}, then: 'title'}], else: {value: 'cheap'}}}, distinct: true} => Moss; Tide; cheap
      {select: {d: {'+': [{value: '2024-02-28', as: 'date'}, 2]}, n: {cast: {coalesce: [null, 1.6]}, as: 'integer'}}} => 2024-03-01 2
      {from: 'sales', select: {n: {count: '*', filter: {shop: 'south'}}}} => 1
      {from: 'sales', select: {n: {sum: 'copies', over: {orderBy: 'id', rows: [-1, 0]}}}, orderBy: 'id'} => 3; 4; 4; 3; 2
      {from: 'sales', join: {table: 'web_sales', using: 'book_id'}, select: ['book_id', 'site']} => 2 a.example
      {from: 'authors', select: ['last_name', 'title'], join: {lateral: true, query: {from: 'books', where: {author_id: {column: 'authors.id'}}, orderBy: {desc: 'price'}, limit: 1}}} => Costa Tide; Moen Moss
      {union: [{select: {n: 1}}, {select: {n: 3}}, {select: {n: 2}}], orderBy: {desc: 'n'}, limit: 2} => 3; 2
      """)
  void givesItsRows(String query, String rows) {
    assertThat(Bookshop.rows(Bookshop.json(query))).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      [] => $: expected an object
      {} => $: expected a query, with "from"
      {form: 'books'} => $.form: unknown field "form"; the nearest is "from"
      {from: 7} => $.from: expected a table's name or a data source, but found 7
      {from: {table: 'books', lookup: 'countries'}} => $.from: expected exactly one of [table, lookup
      {from: 'books', select: []} => $.select: expected at least one column
      {from: 'books', select: [1]} => $.select[0]: expected a column, or an object
      {from: 'books', where: 'id = 1'} => $.where: expected a condition
      {from: 'books', where: {or: {id: 1}}} => $.where.or: expected a list of conditions
      {from: 'books', where: {id: {}}} => $.where.id: expected at least one of [eq
      {from: 'books', where: {or: [{id: {gtt: 1}}]}} => $.where.or[0].id.gtt: unknown field "gtt"; the nearest is "gt"
      {from: 'books', where: {id: {in: 1}}} => $.where.id.in: expected a list, a parameter or a query
      {from: 'books', where: {id: {between: [1]}}} => $.where.id.between: expected a list of the lowest
      {from: 'books', limit: -1} => $.limit: expected a whole number
      {from: 'books', orderBy: 1} => $.orderBy: expected a column or an expression
      {from: 'books', join: {table: 'authors', type: 'outer'}} => $.join.type: unknown join type "outer"
      {from: 'books', params: {p: {column: 'id'}}} => $.params.p: expected text, a number, true, false or null
      {union: [{from: 'books'}]} => $.union: expected a list of two or more queries
      {union: [{from: 'books'}, {from: 'books'}], where: {id: 1}} => $.where: unknown field "where"
      """)
  void aWrongShapeIsRefusedByTheReaderAndByTheSchema(String query, String message) {
    aWrongMeaningIsRefused(query, message);
    assertThat(Bookshop.fitsSchema(query)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      {from: 'boks'} => $.from: unknown table "boks"; the nearest is "books"
      {from: 'books', select: ['id', 'titel']} => $.select[1]: unknown column "titel"; the nearest is "title"
      {from: 'books', select: 'auther.last_name'} => $.select: unknown source or foreign key "auther"; the nearest is "author"
      {from: 'books', select: 'staff.last_name'} => $.select: "staff" is ambiguous: expected one of [translator, editor]
      {from: 'books', where: {'author.home': 'NO'}, select: 'last_name'} => $.select: unknown column "last_name"
      {from: 'books', where: {title: {gt: 1}}} => $.where.title: cannot compare title (varchar) and 1
      {from: 'books', where: {id: {param: 'x'}}, params: {x: [1]}} => $.where.id.param: expected a parameter that is one value
      {from: 'books', select: {n: {summ: 'id'}}} => $.select.n: unknown function "summ"
      {from: 'books', select: {n: {min: 'id', max: 'id'}}} => $.select.n: expected exactly one operator or function
      {from: 'books', join: 'staff'} => $.join: expected "on", "using" or "natural", because 2 foreign keys
      {from: 'books', join: [{table: 'sales', on: 'price == copys'}]} => $.join[0].on: line 1, column 10: unknown column "copys"
      {from: 'books', join: [{table: 'sales', on: 'price copies'}]} => $.join[0].on: line 1, column 7: syntax error
      {from: {lookup: 'staff'}} => $.from.lookup: "staff" is no lookup
      {from: {inline: {columns: ['a'], rows: [[1, 2]]}}} => $.from.inline.rows[0]: expected 1 items
      {except: [{from: 'books'}, {from: 'staff'}]} => $.except[1]: the inputs of a difference have 6 and 2 columns
      """)
  void aWrongMeaningIsRefused(String query, String message) {
    assertThatThrownBy(() -> QueryJson.read(query, Bookshop.CLUSTER))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void endlessNestingIsRefused() {
    String query = "{from: 'books', where: " + "{not: ".repeat(1500) + "{id: 1}" + "}".repeat(1501);
    assertThatThrownBy(() -> QueryJson.read(query, Bookshop.CLUSTER))
        .hasMessageEndingWith("expected at most 200 levels of nesting");
  }

  @Provide
  Arbitrary<String> lookalikes() {
    return Arbitraries.oneOf(
        Arbitraries.strings().ofMaxLength(12),
        Arbitraries.of("title", "author.last_name", "*", "' OR '1'='1", "{\"column\": \"title\"}"));
  }

  @Property(tries = 60, seed = "6")
  void textIsOnlyEverAValue(@ForAll("lookalikes") String text) {
    String written =
        "{from: 'books', select: {v: {value: %s}}, where: {or: [{id: 1}, {title: %<s}, {title: [%<s]}, {title: {eq: %<s}}]}}"
            .formatted(Json.print(Json.value(text)));
    String bound =
        "{from: 'books', select: {v: {param: 'p'}}, where: {or: [{id: 1}, {title: {param: 'p'}}]}, params: {p: 'Tide'}}";
    assertThat(Bookshop.rows(QueryJson.read(written, Bookshop.CLUSTER))).isEqualTo(text);
    assertThat(Bookshop.rows(QueryJson.read(bound, Bookshop.CLUSTER, Map.of("p", text))))
        .isEqualTo(text);
  }

  @Test
  void aMisspeltParameterDoesNotLeaveTheDefaultInForce() {
    String query = "{from: 'books', where: {title: {param: 'title'}}, params: {title: 'Tide'}}";

    assertThatThrownBy(() -> QueryJson.read(query, Bookshop.CLUSTER, Map.of("titel", "Ebb")))
        .hasMessageContainingAll("parameter \"titel\"", "\"title\"");
  }

  @Test
  void aColumnMayBeNamedParam() {
    String query =
        "{with: {b: {from: 'books', select: {param: 'id'}}}, from: 'b', where: {param: {eq: {param: 'wanted'}}}}";

    assertThat(Bookshop.rows(QueryJson.read(query, Bookshop.CLUSTER, Map.of("wanted", 2))))
        .isEqualTo("2");
  }

  @Test
  void aParameterCannotBeAnExpression() {
    for (Object value : List.of(Map.of("column", "title"), Terms.column("title"))) {
      assertThatThrownBy(
              () ->
                  QueryJson.read(
                      "{from: 'books', where: {title: {param: 'p'}}}",
                      Bookshop.CLUSTER,
                      Map.of("p", value)))
          .hasMessage("the parameter \"p\" must be a value or a list of values");
    }
  }
}
