package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.type.Type;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileTablesTest {
  private static final String[] COLUMNS = {
    "id integer!", "zip varchar", "price decimal(6,2)", "sold date"
  };

  @TempDir Path folder;

  private static ObjectNode file(String path) {
    return Sources.source("file").put("path", path);
  }

  private List<String> read(String text, String... columns) throws IOException {
    Files.writeString(folder.resolve("t.csv"), text);
    return Sources.rows(Sources.open(folder, file("t.csv"), columns));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,zip,price,sold\n1,007,1.5,2024-02-29\n2,,,\n",
        "id, zip, price, sold\n1, 007, 1.5, 2024-02-29\n2, , , \n",
        "id;zip;price;sold\n1;007;1.5;2024-02-29\n2;;;",
        "id\tzip\tprice\tsold\n1\t007\t1.5\t2024-02-29\n2\t\t\t\n",
        "\uFEFF\"ID\",\"Zip\",\"PRICE\",\"sold\"\r\n\"1\",\"007\",\"1.50\",\"2024-02-29\"\r\n2,,\"\",\"\"\r\n",
        "sold, note ,price , id,zip\n2024-02-29 00:00:00,\"a,\"\"b\"\"\nc\", 1.500 ,01,007\n,,,2.0,\n",
        "\nSales, 2024\n\nid,zip,price,sold\n\n1,007,1.5,2024-02-29\n,,,\n\n2,,,\n\n",
        "sep=;\r\n\r\nid;zip;price;sold;\r\n1;007;1.5;2024-02-29;\r\n2;;;;\r\n"
      })
  void readsTheSameRowsHoweverTheyWereSaved(String text) throws IOException {
    assertThat(read(text, COLUMNS)).containsExactly("1|007|1.50|2024-02-29", "2|NULL|NULL|NULL");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "integer|1.5",
        "integer|1_000",
        "integer|0x10",
        "integer|3000000000",
        "decimal(6,2)|1.234",
        "decimal(6,2)|1,5",
        "decimal(6,2)|12345.6",
        "double|1.234,5",
        "date|01/02/03",
        "date|2023-02-29",
        "date|2024-01-01 10:00",
        "timestamp|2024-01-01 10:00:00+02",
        "boolean|2",
        "real|1e40",
        "double|1e400",
        "double|1e-400",
        "time|24:00:00",
        "time|10:00:00+02",
        "time|10:00:00.1234567",
        "timestamptz|2024-01-01 10:00:00 CET",
        "timestamptz|2024-01-01 10:00:00.1234567Z",
        "uuid|a0eebc99",
        "bytea|\\x0"
      })
  void refusesACellThatACastWouldChange(String type, String cell) {
    assertThatThrownBy(() -> read("k;v\n1;\n2;" + cell + "\n", "k integer", "v " + type))
        .isInstanceOf(UnreadableSourceException.class)
        .hasMessageContaining("t.csv: row 2, column v: \"" + cell + "\" does not fit " + type);
  }

  @Test
  void readsEveryType() throws IOException {
    assertThat(
            read(
                "b,d,n,t,i,o,s\nYes,-1e3,0.12345678901234567890123456789012345678901,1500-03-01T01:02:03.5,3 days,x,\"\"\n",
                "b boolean",
                "d double",
                "n decimal",
                "t timestamp",
                "i interval",
                "o opaque",
                "s varchar"))
        .containsExactly(
            "true|-1000|0.12345678901234567890123456789012345678901|1500-03-01 01:02:03.5|3 days|x|");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      quoteCharacter = '`',
      textBlock =
          """
      real                      ! 0.1
      real                      ! -Infinity
      double                    ! 0
      time                      ! 09:05:00.5
      timestamptz               ! 2024-01-01 21:30:00+00
      uuid                      ! a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
      bytea                     ! \\x00ff5c
      inet                      ! 10.0.0.1/8
      citext                    ! Ada
      jsonb                     ! {"a": [1, 2]}
      enum ('new','it''s paid') ! it's paid
      integer[]                 ! {1,NULL}
      """)
  void readsAValueAsPostgresWritesItFromACellAndFromAFolder(String type, String text)
      throws IOException {
    Path partition =
        folder.resolve(
            "t/k=" + URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20"));
    Files.createDirectories(partition);
    Files.writeString(partition.resolve("a.csv"), "v\n\"" + text.replace("\"", "\"\"") + "\"\n");
    Files.writeString(folder.resolve("t/b.csv"), "n\n1\n");
    try (Stream<Object[]> rows =
        Sources.open(folder, file("t"), "k " + type, "v " + type, "n integer").scan()) {
      Type parsed = Type.parse(type);
      assertThat(rows.flatMap(row -> Arrays.stream(row, 0, 2)))
          .map(value -> value == null ? null : parsed.toText(value))
          .containsExactlyInAnyOrder(text, text, null, null);
    }
  }

  @Test
  void keepsAnEmptyRowWhereTheTableCanHaveOne() throws IOException {
    assertThat(read("a,b\n,\n", "a integer", "b integer")).containsExactly("NULL|NULL");
    assertThat(read("a,b\n", "a integer", "b integer")).isEmpty();
  }

  @Test
  void aFaultFarIntoTheFileEndsTheScan() {
    String many = "a,b\n" + "1,2\n".repeat(700_000);
    assertThatThrownBy(() -> read(many + "x,2\n", "a integer", "b integer"))
        .hasMessageContaining("row 700001, column a");
    assertThatThrownBy(() -> read(many + "1\n", "a integer", "b integer"))
        .hasMessageContaining("Line: 700002")
        .hasMessageContaining("Number of Columns");
  }

  @Test
  void namesWhatIsWrongWithTheFile() throws IOException {
    assertThatThrownBy(() -> Sources.rows(Sources.open(folder, file("gone.csv"), COLUMNS)))
        .hasMessageEndingWith("gone.csv: no such file");
    assertThatThrownBy(() -> read("id,zip,prize,sold\n", COLUMNS))
        .hasMessageEndingWith("t.csv: unknown column \"price\"; the nearest is \"prize\"");
    assertThatThrownBy(() -> read("A,A\n1,2\n", "a integer"))
        .hasMessageContaining("more than one column");
    assertThatThrownBy(() -> read("1,2\n", "a integer")).hasMessageContaining("no header line");
    assertThatThrownBy(() -> read("a,b\n1,\"open\n2,x\n", "a integer", "b varchar"))
        .hasMessageContaining("quote");
    assertThatThrownBy(() -> read("a,b\r\n1,2\n3,4\r\n", "a integer"))
        .hasMessageContaining("line ending");
    Files.writeString(folder.resolve("latin.csv"), "a\né\n", StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> Sources.rows(Sources.open(folder, file("latin.csv"), "a varchar")))
        .hasMessageContaining("utf-8");
  }

  @Test
  void takesOptionsAndCompressedFiles() throws IOException {
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("t.tbl.gz")))) {
      out.write("1|\\N\n2|x\n".getBytes(StandardCharsets.UTF_8));
    }
    ObjectNode source =
        file("t.tbl.gz").put("header", false).put("delimiter", "|").put("null", "\\N");
    assertThat(Sources.rows(Sources.open(folder, source, "a integer", "b varchar")))
        .containsExactly("1|NULL", "2|x");
  }

  @Test
  void aPathIsNeitherAPatternNorSql() throws IOException {
    Files.writeString(folder.resolve("it's[1]*.csv"), "a\n1\n");
    Files.writeString(folder.resolve("it's1.csv"), "a\n2\n");
    assertThat(Sources.rows(Sources.open(folder, file("it's[1]*.csv"), "a integer")))
        .containsExactly("1");
  }

  @Test
  void readsParquetByColumnName() throws SQLException {
    Servers.execute(
        DuckDb.SCHEME,
        "COPY (SELECT DATE '2024-02-29' AS \"Sold\", 1.5 AS price, 1::UTINYINT AS id, '007' AS zip, 0.5::DOUBLE AS d) TO '"
            + folder.resolve("t.parquet")
            + "'");
    assertThat(Sources.rows(Sources.open(folder, file("t.parquet"), COLUMNS)))
        .containsExactly("1|007|1.50|2024-02-29");
    assertThatThrownBy(() -> Sources.rows(Sources.open(folder, file("t.parquet"), "d integer")))
        .hasMessageContaining("column d is stored as double, which cannot be read as integer");
  }
}
