package dev.shardplan.algebra.json;

import static dev.shardplan.algebra.builder.Terms.call;
import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.builder.Terms.count;
import static dev.shardplan.algebra.builder.Terms.exists;
import static dev.shardplan.algebra.builder.Terms.not;
import static dev.shardplan.algebra.builder.Terms.scalar;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Library;
import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.ExpressionText;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class AlgebraJsonTest {
  private static final Library LIBRARY = new Library();
  private static final PlanBuilder TABLES = PlanBuilder.over(LIBRARY);

  private static LogicalPlan read(String json) {
    return AlgebraJson.read(json.replace('\'', '"'), LIBRARY);
  }

  /** Every operator with what it evaluates, columns numbered by their first appearance. */
  private static List<String> structure(LogicalPlan plan) {
    Map<Column, String> numbers = new HashMap<>();
    Function<Column, String> name =
        column ->
            numbers.computeIfAbsent(column, unused -> "#" + numbers.size() + ":" + column.type());
    List<String> lines = new ArrayList<>();
    for (LogicalNode node : Subplans.nodes(plan.root())) {
      lines.add(
          node.getClass().getSimpleName()
              + (node instanceof Join join ? join.kind() : "")
              + mapAll(node.columns(), name)
              + mapAll(node.expressions(), expression -> ExpressionText.of(expression, name)));
    }
    plan.outputs().forEach(output -> lines.add(output.name() + "=" + name.apply(output.column())));
    return lines;
  }

  static Stream<Relation> everyOperator() {
    Relation books = TABLES.scan("books", "b");
    Relation authors = TABLES.scan("authors", "a");
    Relation ids = books.select(column("id"));
    Relation readIds = TABLES.scan("readings").select(column("id"));
    Term wrote = column("b.author_id").eq(column("a.author_id"));
    Terms.Subquery itsAuthor =
        inner -> inner.scan("authors", "a").where(wrote).select(column("name"));
    Relation cheap = books.where(column("price").lt(new BigDecimal("9.50")));
    Stream<Relation> joins =
        Arrays.stream(JoinType.values())
            .flatMap(
                type ->
                    Stream.of(books.join(type, authors, wrote), books.naturalJoin(type, authors)));
    Stream<Relation> setOperations =
        Stream.of(
            ids.union(readIds),
            ids.unionAll(readIds),
            ids.intersect(readIds),
            ids.intersectAll(readIds),
            ids.except(readIds),
            ids.exceptAll(readIds));
    return Stream.concat(
        Stream.concat(joins, setOperations),
        Stream.of(
            books
                .crossJoin(authors)
                .crossJoin(TABLES.scan("readings"))
                .where(column(null, "a.b").gt(1.5)),
            books.where(
                column("title")
                    .like("A%")
                    .or(column("id").in(1, 2, column("author_id")))
                    .and(not(column("published").between(Terms.date("2000-01-01"), "2001-01-01")))),
            books.select(
                Terms.when(column("price").isNull(), 0, column("price")).as("p"),
                Terms.coalesce(column("title"), "it's").as("t"),
                column("published").plus(Terms.interval("1 month 02:00")),
                column("id").cast(Type.varchar(3))),
            books.groupBy(
                List.of(column("author_id")),
                count(),
                Invocation.of("sum", column("price"))
                    .onDistinct()
                    .where(column("id").isDistinctFrom(3))
                    .as("s")),
            books.select(
                Select.of(column("title"), count(), Terms.grouping(List.of(column("title"))))
                    .groupBySets(List.of(List.of(column("title")), List.of()))),
            books.select(
                Invocation.of("avg", column("price"))
                    .over(
                        Over.partitionBy(column("author_id"))
                            .orderBy(column("id").descending().withNullsLast())
                            .within(
                                new Frame(
                                    Frame.Unit.ROWS,
                                    new Frame.Bound(Frame.Direction.PRECEDING, 2),
                                    Frame.Bound.CURRENT_ROW)))
                    .as("moving")),
            books.distinct().orderBy(call("-", column("id")).ascending()).limit(5, 2),
            books.select(scalar(itsAuthor), exists(itsAuthor), column("title").in(itsAuthor)),
            books.where(not(column("title").in(itsAuthor))),
            books.joinLateral(JoinType.INNER, itsAuthor, Terms.of(true)),
            TABLES
                .read(cheap, "x")
                .join(TABLES.read(cheap, "y"), column("x.id").lt(column("y.id"))),
            TABLES.scan("readings").select(column("reader"), column("id")).divide(ids),
            TABLES
                .values(
                    List.of("n", "s"),
                    List.of(List.of(1, "x"), Arrays.asList(new BigDecimal("2.50"), null)))
                .rename(Map.of("n", "m"))));
  }

  @ParameterizedTest
  @MethodSource("everyOperator")
  void aPlanSurvivesTheRoundTrip(Relation relation) {
    LogicalPlan plan = relation.build();
    LogicalPlan back = AlgebraJson.read(Json.print(AlgebraJson.write(plan)), LIBRARY);
    assertThat(structure(back)).isEqualTo(structure(plan));
    assertThat(AlgebraJson.write(back)).isEqualTo(AlgebraJson.write(plan));
  }

  @Test
  void readsTheTextbookShapes() {
    LogicalPlan read =
        read(
            """
        {'field': ['heading', 'name'], 'selection': [{'type': 'selection',
          'condition': [{'type': 'not', 'expression': {'type': 'or', 'expression': [
            {'type': 'gt', 'base': 'b.price', 'operation': '>', 'head': 10}, {'type': 'lte', 'base': 'id', 'head': 3}]}}],
          'table': {'type': 'semi-join', 'attribute': ['id'], 'head': 'readings',
            'base': {'type': 'natural-join', 'head': 'authors',
              'base': {'type': 'renaming', 'mapping': [{'type': 'relation-renaming-mapping', 'base': 'books', 'head': 'b',
                'attribute': [{'type': 'attribute-renaming-mapping', 'base': 'title', 'head': 'heading'}]}]}}}}]}""");
    Relation built =
        TABLES
            .scan("books", "b")
            .rename(Map.of("title", "heading"))
            .naturalJoin(TABLES.scan("authors"))
            .joinUsing(JoinType.SEMI, TABLES.scan("readings"), List.of("id"))
            .where(not(column("price").gt(10).or(column("id").lte(3))))
            .select(column("heading"), column("name"));
    assertThat(structure(read)).isEqualTo(structure(built.build()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'type': 'selektion'} | $.type: unknown operator "selektion"; the nearest is "selection"
      {'type': 'selection', 'table': 'boks', 'condition': []} | $.table: unknown table "boks"; the nearest is "books"
      {'type': 'selection', 'table': 'books', 'conditon': []} | $.conditon: unknown field "conditon"; the nearest is "condition"
      {'type': 'selection', 'table': 'books', 'condition': [{'type': 'eq', 'base': 'titel', 'head': 1}]} | $.condition[0].base: unknown column "titel"; the nearest is "title"
      {'type': 'selection', 'table': 'books', 'condition': [{'type': 'eq', 'base': 'title', 'head': 1}]} | $.condition[0]: cannot compare title (varchar) and 1 (integer)
      {'type': 'theta-join', 'base': 'books', 'head': 'authors'} | $: the field "condition" is missing
      {'type': 'limit', 'base': 'books', 'count': -1} | $.count: expected a whole number that is not negative, but found -1
      {'version': 2, 'plan': 'books'} | $.version: this is format version 2, and this release reads up to 1; upgrade Shardplan
      {'type': 'scan', 'type': 'scan'} | line 1, column 24: malformed JSON: Duplicate field 'type'
      """)
  void aFaultIsNamedWithItsPlace(String json, String message) {
    assertThatThrownBy(() -> read(json))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessage(message);
  }
}
