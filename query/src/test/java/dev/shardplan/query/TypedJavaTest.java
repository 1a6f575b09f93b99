package dev.shardplan.query;

import static dev.shardplan.algebra.builder.TypedTerms.computing;
import static dev.shardplan.algebra.builder.TypedTerms.times;
import static dev.shardplan.query.Bookshop.STREAMS;
import static dev.shardplan.query.Bookshop.TABLES;
import static dev.shardplan.query.Bookshop.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.Reference;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Row;
import dev.shardplan.algebra.builder.TableSchema;
import dev.shardplan.algebra.builder.Terms;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedJavaTest {
  private record Author(int id, String lastName) {}

  private static final Field<Integer> ID = Field.of("books.id", Integer.class);
  private static final Field<String> TITLE = Field.of("books.title", String.class);
  private static final Field<Integer> PRICE = Field.of("books.price", Integer.class);
  private static final Field<Integer> AUTHOR_ID = Field.of("books.author_id", Integer.class);
  private static final TableSchema AUTHORS = TableSchema.of("authors", Author.class);
  private static final Field<String> LAST_NAME = AUTHORS.field("lastName", String.class);
  private static final Reference WRITTEN_BY =
      AUTHOR_ID.references(AUTHORS.field("id", Integer.class));

  private final Relation books = TABLES.scan(TableSchema.of("books", ID, TITLE, PRICE, AUTHOR_ID));
  private final Relation fjord = books.where(ID.eq(1));

  @Test
  void aSchemaDeclaredByHandGivesTypedValues() {
    Row row = STREAMS.store(fjord).rows().get(0);
    assertThat(row).hasToString("{id=1, title=Fjord, price=10, author_id=1}");
    assertThat(row.get(PRICE)).isEqualTo(10);
  }

  @Test
  void aRecordIsASchemaAndARow() {
    assertThat(STREAMS.stream(TABLES.scan(AUTHORS), Author.class))
        .containsExactlyInAnyOrder(
            new Author(1, "Moen"), new Author(2, "Costa"), new Author(3, "Oti"));
    assertThat(STREAMS.stream(TABLES.scan("authors").where(Terms.column("id").eq(2)), Author.class))
        .containsExactly(new Author(2, "Costa"));
  }

  @Test
  void aValueMayBeAbsent() {
    Row row = STREAMS.store(books.where(ID.eq(4))).rows().get(0);
    assertThat(row.orNull(AUTHOR_ID)).isNull();
    assertThatThrownBy(() -> row.get(AUTHOR_ID)).hasMessageContaining("books.author_id is NULL");
  }

  @Test
  void projectionDropsAndRearranges() {
    assertThat(rows(fjord.select(PRICE, TITLE))).isEqualTo("10 Fjord");
  }

  @Test
  void aCrossProductHasBothSchemas() {
    assertThat(rows(fjord.select(TITLE).crossJoin(TABLES.scan(AUTHORS))))
        .isEqualTo("Fjord 1 Moen; Fjord 2 Costa; Fjord 3 Oti");
  }

  @Test
  void joinsOnADeclaredForeignKey() {
    assertThat(rows(books.join(TABLES.scan(AUTHORS), WRITTEN_BY).select(TITLE, LAST_NAME)))
        .isEqualTo("Fjord Moen; Moss Moen; Tide Costa");
  }

  @Test
  void renameAndReplaceKeepThePlace() {
    Field<String> label = Field.of("books.label", String.class);
    Relation changed =
        fjord.rename(TITLE, label).replace(PRICE, PRICE.gt(9).as("dear")).where(label.eq("Fjord"));
    assertThat(STREAMS.store(changed).rows())
        .hasToString("[{id=1, label=Fjord, dear=true, author_id=1}]");
  }

  @Test
  void aColumnIsComputedByAnExpressionOrAFunction() {
    Field<Integer> tenfold = Field.of("tenfold", Integer.class);
    assertThat(rows(books.with(times(ID, 10).as(tenfold)).where(tenfold.eq(20))))
        .isEqualTo("2 Tide 25 2 20");
    assertThat(
            rows(fjord.with(computing(String.class, row -> row.get(TITLE).repeat(2)).as("echo"))))
        .isEqualTo("1 Fjord 10 1 FjordFjord");
  }

  @Test
  void aMissingOrMistypedFieldIsReportedAsTheQueryIsBuilt() {
    assertThatThrownBy(() -> books.select(ID).where(PRICE.gt(1)))
        .isInstanceOf(UnknownNameException.class)
        .hasMessageContaining("books.price");
    assertThatThrownBy(() -> books.without(LAST_NAME)).isInstanceOf(UnknownNameException.class);
    assertThatThrownBy(() -> STREAMS.stream(books, Author.class))
        .hasMessageContaining("unknown column \"lastName\"");
    assertThatThrownBy(() -> books.select(Field.of("title", Integer.class)))
        .hasMessage("title is varchar, which cannot be read as Integer");
    assertThatThrownBy(() -> AUTHORS.field("id", String.class))
        .hasMessage("authors.id is declared as Integer, not String");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
      text.eq("5") => text.eq(5)
      number.lt(number) => number.lt(text)
      text.in(List.of("5")) => text.in(List.of(5))
      plus(number, number) => plus(text, text)
      like(text, "a") => like(number, "a")
      number.references(number) => number.references(text)
      rows.rename(text, text) => rows.rename(text, number)
      rows.where(number.isNull()) => rows.where(number)
      """)
  void mixingTypesDoesNotCompile(String right, String wrong, @TempDir Path folder)
      throws IOException {
    String declarations =
        "Field<String> text = null; Field<Integer> number = null; Relation rows = null;\n";
    assertThat(
            Programs.compile(
                Programs.write(folder, declarations + right + ";\n" + wrong + ";"), folder))
        .contains(wrong, "1 error")
        .doesNotContain(right);
  }
}
