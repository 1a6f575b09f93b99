package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.cluster.ClusterTable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Folders and globs, from {@code analyze} to the rows. */
class FoldersTest {
  private Lake lake;

  @BeforeEach
  void makeLake(@TempDir Path folder) {
    lake = new Lake(folder);
  }

  private void declare(String source, String... columns) throws IOException {
    lake.text(
        "cluster.json",
        "{\"tables\": ["
            + Sources.table("t", columns).toString().replaceFirst("}$", "")
            + ", "
            + source
            + "}]}");
  }

  private static String at(String path) {
    return "\"source\": {\"type\": \"file\", \"path\": \"" + path + "\"}";
  }

  @Test
  void aPartitionThatIsAddedLaterIsRead() throws IOException, SQLException {
    lake.parquet("data/t/dt=1/part-0.parquet", "SELECT 10 AS v, 5 AS file_index");
    lake.parquet("data/t/dt=2/part-0.parquet", "SELECT 20 AS v, 5 AS file_index");
    lake.text("data/t/_SUCCESS", "");
    lake.text("data/t/dt=1/.part-0.parquet.crc", "crc");
    lake.text("data/t/_temporary/0/dt=9/part-0.parquet", "unfinished");
    lake.analyze("data");
    assertThat(lake.columns("t")).containsExactly("v integer", "file_index integer", "dt integer");
    assertThat(lake.notes).isEmpty();
    lake.parquet("data/t/dt=3/part-0.parquet", "SELECT 30 AS v, 5 AS file_index");
    assertThat(lake.rows("SELECT dt, v, file_index FROM t ORDER BY dt"))
        .containsExactly("1|10|5", "2|20|5", "3|30|5");
  }

  @Test
  void partitionValuesStayAsTheyWereWritten() throws IOException {
    lake.text("t/month=01/day=2024-01-31/who=a%2Fb+%C3%A9 100%/part-0.csv", "v\n1\n");
    lake.text("t/month=10/day=__HIVE_DEFAULT_PARTITION__/who=/part-0.csv", "v\n2\n");
    lake.text("t/month=10/day=2024-10-01/who=it's[1]/part-0.csv", "v\n3\n");
    lake.analyze("t");
    assertThat(lake.columns("t"))
        .containsExactly("v integer", "month varchar", "day date", "who varchar");
    assertThat(lake.rows("SELECT * FROM t ORDER BY v"))
        .containsExactly("1|01|2024-01-31|a/b+é 100%", "2|10|NULL|", "3|10|2024-10-01|it's[1]");
    assertThat(lake.rows("SELECT v FROM t WHERE day IS NULL")).containsExactly("2");
  }

  @Test
  void aFilterOnAPartitionColumnOpensNoOtherFile() throws IOException, SQLException {
    lake.parquet("t/month=01/part-0.parquet", "SELECT 10 AS v");
    lake.parquet("t/month=02/part-0.parquet", "SELECT 20 AS v, 1 AS added");
    declare(at("t"), "v integer", "added integer", "month integer");
    assertThat(lake.rows("SELECT * FROM t WHERE month = 1")).containsExactly("10|NULL|1");
    lake.text("t/month=03/part-0.parquet", "not Parquet at all");
    assertThat(lake.rows("SELECT * FROM t WHERE month IN (1, 2) AND v > 10"))
        .containsExactly("20|1|2");
    assertThat(lake.rows("SELECT count(*), sum(v) FROM t WHERE month > 7"))
        .containsExactly("0|NULL");
    assertThatThrownBy(() -> lake.rows("SELECT * FROM t WHERE month = 2 OR v = 10"))
        .hasMessageContaining("month=03/part-0.parquet");
  }

  @ParameterizedTest
  @CsvSource({
    "integer, 1.5",
    "'decimal(4,1)', 1.25",
    "varchar(2), abc",
    "date, 2024-01-01 10%3A00"
  })
  void aPartitionValueIsNeverRounded(String type, String value) throws IOException {
    lake.text("t/k=" + value + "/a.csv", "v\n1\n");
    declare(at("t"), "v integer", "k " + type);
    assertThatThrownBy(() -> lake.rows("SELECT k FROM t"))
        .hasMessageContaining("does not fit " + type);
  }

  @Test
  void columnsAreAddedAndWidened() throws IOException, SQLException {
    lake.parquet("t/part-0.parquet", "SELECT 1 AS id, 1.5::DECIMAL(4,1) AS price");
    lake.parquet(
        "t/part-1.parquet",
        "SELECT 'x' AS note, 1.25::DECIMAL(6,2) AS price, 5000000000 AS \"ID\"");
    lake.analyze("t");
    assertThat(lake.columns("t"))
        .containsExactly("id bigint", "price decimal(6,2)", "note varchar");
    assertThat(lake.notes).singleElement().asString().contains("column note", "part-0.parquet");
    assertThat(lake.rows("SELECT * FROM t ORDER BY id"))
        .containsExactly("1|1.50|NULL", "5000000000|1.25|x");
    lake.parquet("t/part-2.parquet", "SELECT 3 AS id, true AS paid");
    lake.analyze();
    assertThat(lake.rows("SELECT id FROM t WHERE paid")).containsExactly("3");
    lake.parquet("t/part-3.parquet", "SELECT 4.5::DOUBLE AS id");
    assertThatThrownBy(() -> lake.rows("SELECT id FROM t"))
        .hasMessageContaining("part-3.parquet: column id is stored as double");
  }

  @Test
  void typesOfDifferentFilesMeetWithoutLoss() throws IOException, SQLException {
    lake.parquet(
        "t/part-0.parquet", "SELECT NULL AS seen, 16777217 AS n, [1] AS list, {'a': 1} AS s");
    lake.parquet(
        "t/part-1.parquet",
        "SELECT DATE '2024-01-01' AS seen, 0.5::REAL AS n, [5000000000] AS list, {'b': 'x', 'a': 2} AS s");
    lake.analyze("t");
    assertThat(lake.columns("t"))
        .containsExactly(
            "seen date", "n double", "list bigint[]", "s struct(a integer, b varchar)");
    assertThat(lake.rows("SELECT * FROM t ORDER BY n"))
        .containsExactly("2024-01-01|0.5|{5000000000}|(2,x)", "NULL|16777217|{1}|(1,)");
    lake.parquet("t/part-2.parquet", "SELECT 'soon' AS seen");
    Files.delete(lake.path("cluster.json"));
    assertThatThrownBy(() -> lake.analyze("t"))
        .hasMessageContainingAll(
            "part-2.parquet: column seen is varchar, but date in", "part-1.parquet");
  }

  @Test
  void eachCsvFileIsReadByItsOwnHeader() throws IOException {
    lake.text("t/part-0.csv", "id,price\n1,9.5\n");
    lake.text("t/part-1.csv", "note;price;id\nx;19.99;2\n");
    lake.text("t/part-2.csv", "");
    lake.text("t/part-3.csv", "id,price\n3,1\n");
    lake.analyze("t");
    assertThat(lake.rows("SELECT * FROM t ORDER BY id"))
        .containsExactly("1|9.50|NULL", "2|19.99|x", "3|1.00|NULL");
    lake.text("t/part-4.csv", "id,price\n4,free\n");
    assertThat(lake.rows("SELECT sum(id) FROM t")).containsExactly("10");
    assertThatThrownBy(() -> lake.rows("SELECT price FROM t"))
        .hasMessageContaining("part-4.csv, column price: \"free\" does not fit");
    lake.text("t/part-4.csv", "id,price\n4\n");
    assertThatThrownBy(() -> lake.rows("SELECT id FROM t"))
        .hasMessageContaining("part-4.csv: Line: 2");
    lake.text("t/part-4.csv", "4,1\n");
    assertThatThrownBy(() -> lake.rows("SELECT id FROM t"))
        .hasMessageContaining("part-4.csv: no header line");
  }

  @Test
  void aNameInAnotherEncodingIsNotTakenForAMissingColumn() throws IOException {
    lake.text("t/part-0.csv", "id,größe\n1,2\n");
    lake.text("t/part-1.csv", "id,gro\u0308ße\n2,3\n");
    lake.analyze("t");
    assertThat(lake.rows("SELECT sum(größe) FROM t")).containsExactly("5");
    Files.writeString(lake.path("t/part-2.csv"), "id,größe\n3,4\n", StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> lake.rows("SELECT sum(größe) FROM t"))
        .hasMessageContaining("part-2.csv: the file is not utf-8 text");
  }

  @Test
  void aColumnThatNoFileHasIsAnError() throws IOException, SQLException {
    lake.parquet("t/k=1/a.parquet", "SELECT 1 AS id");
    lake.parquet("t/k=2/b.parquet", "SELECT 2 AS id, 3 AS price");
    declare(at("t"), "id integer", "prize integer", "k integer");
    assertThatThrownBy(() -> lake.rows("SELECT id FROM t WHERE k = 1"))
        .hasMessageContaining("unknown column \"prize\"; the nearest is \"price\"");
    declare(at("t"), "id integer");
    lake.parquet("t/k=2/other.parquet", "SELECT 2 AS unrelated");
    assertThatThrownBy(() -> lake.rows("SELECT count(*) FROM t"))
        .hasMessageContaining("other.parquet: the file has none of the table's columns");
  }

  @Test
  void foldersOfFoldersHoldSeveralTables() throws IOException {
    lake.text("data/sales.db/orders/part-0.csv", "id\n1\n");
    lake.text("data/sales.db/refunds/part-0.csv", "id\n2\n");
    lake.text("data/old.db/refunds/part-0.csv", "id\n3\n");
    lake.text("data/events/2024/01/a.csv", "id\n4\n");
    lake.text("data/events/2024/02/a.csv", "id\n5\n");
    assertThat(mapAll(lake.analyze("data").tables(), ClusterTable::name))
        .containsExactly("events", "old.refunds", "orders", "sales.refunds");
    assertThat(lake.rows("SELECT sum(id) FROM events")).containsExactly("9");
    assertThat(lake.rows("SELECT id FROM sales.refunds")).containsExactly("2");
    lake.text("data/mixed/customers.csv", "id,name\n1,a\n");
    lake.text("data/mixed/items.csv", "id,price\n1,2\n");
    assertThatThrownBy(() -> lake.analyze("data")).hasMessageContaining("its columns differ");
  }

  @Test
  void aGlobIsOneTable() throws IOException {
    lake.text("data/orders-2023.csv", "id\n1\n");
    lake.text("data/orders-2024.csv", "id\n2\n");
    lake.text("data/returns-2024.csv", "id\n4\n");
    lake.analyze("data/orders-*.csv");
    lake.text("data/orders-2025.csv", "id\n8\n");
    assertThat(lake.rows("SELECT sum(id) FROM orders")).containsExactly("11");
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/00000000000000000000.json, a Delta table",
    "metadata/00001-ab.metadata.json, an Iceberg table",
    ".hoodie/hoodie.properties, a Hudi table"
  })
  void aTableFormatIsRefusedByName(String log, String name) throws IOException, SQLException {
    lake.parquet("lake/t/data/k=1/part-0.parquet", "SELECT 1 AS id");
    lake.text("lake/t/" + log, "{}");
    for (String path :
        new String[] {
          "lake", "lake/t", "lake/t/data", "lake/**/*.parquet", "lake/t/data/k=1/part-0.parquet"
        }) {
      declare(at(path), "id integer");
      assertThatThrownBy(() -> lake.analyze(path)).hasMessageContaining(name);
      assertThatThrownBy(() -> lake.rows("SELECT id FROM t")).hasMessageContaining(name);
    }
  }

  @Test
  void aFileWithNoExtensionIsReadOrNamed() throws IOException, SQLException {
    lake.parquet("data/t/000000_0", "SELECT 1 AS id");
    assertThatThrownBy(() -> lake.analyze("data"))
        .hasMessageContainingAll("000000_0", "\"format\"");
    lake.text("data/u.csv", "id\n7\n");
    lake.analyze(Map.of("format", "parquet"), "data");
    assertThat(lake.rows("SELECT * FROM t, u")).containsExactly("1|7");
    lake.parquet("data/t/part-1.parquet", "SELECT 2 AS id");
    declare(at("data/t"), "id integer");
    assertThat(lake.rows("SELECT sum(id) FROM t")).containsExactly("3");
  }

  @Test
  void noFileIsSkippedOrDoubledInSilence() throws IOException, SQLException {
    lake.parquet("data/t/x.parquet", "SELECT 1 AS id");
    lake.text("data/t/x.csv", "id\n1\n");
    assertThatThrownBy(() -> lake.analyze("data")).hasMessageContaining("x.parquet");
    assertThatThrownBy(() -> lake.analyze("data/t")).hasMessageContainingAll("x.csv", "x.parquet");
    Files.delete(lake.path("data/t/x.csv"));
    lake.text("data/t/README.md", "About");
    lake.text("data/more.json", "{}");
    lake.analyze("data");
    assertThat(String.join("\n", lake.notes))
        .contains("README.md: left out", "more.json: left out");
    lake.parquet("data/t/later/y.parquet", "SELECT 2 AS id");
    assertThat(lake.rows("SELECT sum(id) FROM t")).containsExactly("3");
  }

  @Test
  void theStateMayLieAmongTheParts() throws IOException {
    lake.text("part-0.csv", "id\n1\n");
    lake.text("part-1.csv", "id\n2\n");
    String table = lake.analyze(".").tables().get(0).name();
    assertThat(lake.analyze(".").tables()).hasSize(1);
    assertThat(lake.rows("SELECT sum(id) FROM \"" + table + "\"")).containsExactly("3");
  }

  @ParameterizedTest
  @CsvSource({
    "'\"type\": \"random\"', true",
    "'\"type\": \"range\", \"columns\": [\"id\"], \"bounds\": [2]', false"
  })
  void aStateWithAShardForEachFileRunsAndIsRefreshed(String placement, boolean becomesFolder)
      throws IOException {
    lake.text("data/t/a.csv", "id,note\n1,none\n");
    lake.text("data/t/b.csv", "id,note\n2,x\n");
    String shard =
        "{\"on\": [\"local\"], \"source\": {\"type\": \"file\", \"path\": \"data/t/%s.csv\", \"null\": \"none\"}}";
    declare(
        "\"placement\": {"
            + placement
            + ", \"shards\": ["
            + shard.formatted("a")
            + ", "
            + shard.formatted("b")
            + "]}",
        "id integer",
        "note varchar");
    assertThat(lake.analyze().tables().get(0).placement().shards()).hasSize(2);
    assertThat(lake.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|NULL", "2|x");
    assertThat(lake.analyze("data").tables().get(0).source().isPresent()).isEqualTo(becomesFolder);
    assertThat(lake.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|NULL", "2|x");
  }
}
