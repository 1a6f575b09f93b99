package dev.shardplan.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Placement;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An analysis leaves no key, NOT NULL or placement in a state that the rows break. */
class AnalyzedPromisesTest extends AnalyzerFixture {
  private static final String TOTAL =
      "SELECT sum(total) FROM orders JOIN customers c ON customer_id = c.id";

  @Test
  void aBrokenForeignKeyIsSetAsideUntilItHolds() throws IOException {
    String[] sources = {
      write(
          "schema.sql",
          """
          create table customers(id int primary key, name text);
          create table orders(id int primary key, customer_id int references customers, total int);"""),
      write("customers.csv", "id,name\n1,Ada\n2,Bo\n"),
      write("orders.csv", "id,customer_id,total\n1,1,10\n2,2,20\n3,99,500\n4,,7\n")
    };
    assertThat(rows(analyze(sources), TOTAL)).containsExactly("30");
    assertThat(notes).singleElement().asString().contains("(customer_id)", "1 row,", "(99)");
    String written = Files.readString(state());
    analyze(sources);
    assertThat(state()).hasContent(written);

    Cluster mended = analyze(write("customers.csv", "id,name\n1,Ada\n2,Bo\n99,Cy\n"));
    assertThat(rows(mended, TOTAL)).containsExactly("530");
    assertThat(table(analyze(), "orders").foreignKeys()).hasSize(1);
    assertThat(state()).content().doesNotContain("broken");
    assertThat(rows(analyze(write("customers.csv", "id,name\n1,Ada\n")), TOTAL))
        .as("only the referenced table was named")
        .containsExactly("10");
  }

  @Test
  void aNullIsFoundInAnyRow() throws IOException, SQLException {
    Servers.execute(
        "jdbc:duckdb:",
        "COPY (SELECT i % 299999 AS id, nullif(i, 123456) AS n FROM range(300000) r(i)) TO '"
            + folder.resolve("t.parquet")
            + "'");
    String data = folder.resolve("t.parquet").toString();
    assertThatThrownBy(
            () -> analyze(write("s.sql", "CREATE TABLE t (id bigint PRIMARY KEY, n bigint)"), data))
        .hasMessageContaining("more than one row has the primary key (0)");
    assertThatThrownBy(
            () -> analyze(write("s.sql", "CREATE TABLE t (id bigint, n bigint PRIMARY KEY)"), data))
        .hasMessageContaining("column n is NULL in 1 row");
    assertThat(state()).doesNotExist();
    Cluster cluster =
        analyze(write("s.sql", "CREATE TABLE t (id bigint, n bigint NOT NULL)"), data);
    assertThat(notes).singleElement().asString().contains("column n is NULL in 1 row");
    assertThat(rows(cluster, "SELECT id FROM t WHERE n IS NULL")).containsExactly("123456");
  }

  @ParameterizedTest
  @CsvSource({
    "numeric, 1.0, 1.00",
    "citext, Ada, aDA",
    "double precision, 0, -0",
    "interval, 1 mon, 30 days"
  })
  void keysAreComparedByTheirType(String type, String one, String other) throws IOException {
    String schema = write("s.sql", "CREATE TABLE t (k " + type + " PRIMARY KEY, v int)");
    String data = write("t.csv", "k,v\n" + one + ",1\n" + other + ",2\n");
    assertThatThrownBy(() -> analyze(schema, data)).hasMessageContaining("more than one row");
  }

  private void writeShards(String name, LongPredicate isInFirst) throws IOException {
    for (int shard = 0; shard < 2; shard++) {
      write(
          name + shard + ".csv",
          LongStream.range(0, 20)
              .filter(shard == 0 ? isInFirst : isInFirst.negate())
              .mapToObj(id -> id + ",x\n")
              .collect(joining("", "id,v\n", "")));
    }
  }

  private static String placed(String name, String placement) {
    return """
        {"name": "%s", "columns": [{"name": "id", "type": "integer"}, {"name": "v", "type": "varchar"}],
         "placement": {%s, "columns": ["id"], "shards": [
           {"on": ["w-1"], "source": {"type": "file", "path": "%1$s0.csv"}},
           {"on": ["w-2"], "source": {"type": "file", "path": "%1$s1.csv"}}]}}"""
        .formatted(name, placement);
  }

  private void writeState(String... tables) throws IOException {
    write(
        "cluster.json",
        "{\"machines\": [{\"name\": \"w\", \"count\": 2}], \"tables\": ["
            + String.join(",", tables)
            + "]}");
  }

  @ParameterizedTest
  @EnumSource(names = {"HASH", "RANGE"})
  void aMisplacedRowIsNamedAndStillFound(Placement.Kind kind) throws IOException {
    boolean isHash = kind == Placement.Kind.HASH;
    LongPredicate isInFirst = id -> isHash ? RowHash.bucket(List.of(id), 2) == 0 : id < 10;
    writeState(
        placed("t", isHash ? "\"type\": \"hash\"" : "\"type\": \"range\", \"bounds\": [10]"));
    writeShards("t", id -> isInFirst.test(id) != (id == 7));
    assertThat(rows(analyze(), "SELECT id FROM t WHERE id = 7")).containsExactly("7");
    assertThat(notes).singleElement().asString().contains("1 misplaced row, such as (7)");
    writeShards("t", isInFirst);
    assertThat(table(analyze(), "t").placement().kind()).isEqualTo(kind);
    assertThat(notes).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'type': 'hash', 'expression': 'id / 10 % 2'",
        "'type': 'list', 'values': [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]], 'default': 1"
      })
  void anExpressionOrAListIsCheckedOnEachRow(String placement) throws IOException {
    writeState(placed("t", placement.replace('\'', '"')));
    writeShards("t", id -> id < 10 && id != 7);
    assertThat(rows(analyze(), "SELECT id FROM t WHERE id = 7")).containsExactly("7");
    assertThat(notes).singleElement().asString().contains("1 misplaced row, such as (7)");
    writeShards("t", id -> id < 10);
    assertThat(table(analyze(), "t").placement().shardOf(List.of(12))).isEqualTo(1);
    assertThat(notes).isEmpty();
  }

  @Test
  void aRowThatIsInNoListBreaksThePlacement() throws IOException {
    writeState(placed("t", "\"type\": \"list\", \"values\": [[1], [2]]"));
    writeShards("t", id -> id != 2);
    assertThat(table(analyze(), "t").placement().kind()).isEqualTo(Placement.Kind.RANDOM);
    assertThat(notes).singleElement().asString().contains("18 misplaced rows", "belongs in none");
  }

  @Test
  void anotherSystemsHashMustKeepEqualKeysTogether() throws IOException {
    String hash = "\"type\": \"hash\", \"function\": \"theirs\"";
    writeState(placed("a", hash), placed("b", hash), placed("c", hash));
    writeShards("a", id -> id % 2 == 0);
    writeShards("b", id -> id % 2 == 0 || id == 3);
    writeShards("c", id -> true);
    write("c1.csv", "id,v\n5,y\n");
    Cluster cluster = analyze();
    assertThat(notes).hasSize(2);
    assertThat(table(cluster, "a").placement().function()).isEqualTo("theirs");
    assertThat(rows(cluster, "SELECT count(*) FROM a JOIN b USING (id)")).containsExactly("20");
    assertThat(rows(cluster, "SELECT id FROM c GROUP BY id")).hasSize(20);
  }

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void aTableIsReplicatedJustWhileItsCopiesAgree(Dialect dialect) throws SQLException, IOException {
    String[] urls =
        shards(
            dialect,
            3,
            "CREATE TABLE kinds (id integer PRIMARY KEY, name text)",
            "INSERT INTO kinds SELECT i, 'k' || i FROM generate_series(1, 10) r(i) ORDER BY i * (:s - 1)",
            "CREATE TABLE items (id integer PRIMARY KEY, kind integer REFERENCES kinds (id))",
            "INSERT INTO items SELECT 3 * i + :s, i FROM generate_series(1, 10) r(i)",
            "CREATE TABLE pairs (a text, b text)",
            "INSERT INTO pairs VALUES (CASE WHEN :s = 1 THEN '' END, 'x')",
            "CREATE TABLE later (id integer)");
    Cluster cluster = analyze(urls);
    assertThat(notes).containsExactly("the same in every shard, and so replicated: kinds");
    assertThat(
            rows(
                cluster, "SELECT count(*) FROM items JOIN kinds k ON kind = k.id WHERE name <> ''"))
        .containsExactly("30");
    assertThat(table(cluster, "items").primaryKey()).containsExactly(0);
    assertThat(table(cluster, "items").foreignKeys()).hasSize(1);
    assertThat(table(cluster, "later").placement().shards()).hasSize(3);
    JsonNode replicated = cluster.toJson();
    assertThat(analyze(urls[2], urls[0], urls[1]).toJson().findValues("placement"))
        .isEqualTo(replicated.findValues("placement"));

    Servers.execute(urls[2], "UPDATE kinds SET name = 'other' WHERE id = 1");
    cluster = analyze();
    assertThat(notes.get(0)).contains("kinds is no longer replicated", "3 times");
    assertThat(rows(cluster, "SELECT name FROM kinds WHERE id = 1"))
        .containsExactlyInAnyOrder("k1", "k1", "other");
    Servers.execute(urls[2], "UPDATE kinds SET name = 'k1' WHERE id = 1");
    assertThat(analyze().toJson()).isEqualTo(replicated);

    edit(json -> json.withObject("/tables/1/placement").remove("guessed"));
    Servers.execute(urls[2], "INSERT INTO kinds VALUES (11, 'new')");
    assertThat(rows(analyze(), "SELECT count(*) FROM kinds")).containsExactly("10");
    assertThat(notes).singleElement().asString().contains("only the first is read");
  }

  @Test
  void aKeyMayHoldAValueThatNoQueryCanRead() throws SQLException {
    Cluster cluster =
        analyze(
            shards(
                Dialect.POSTGRESQL,
                2,
                "CREATE TABLE t (id integer, until timestamptz, PRIMARY KEY (id, until))",
                "INSERT INTO t VALUES (:s, 'infinity'), (:s, '2024-01-01')"));
    assertThat(table(cluster, "t").primaryKey()).containsExactly(0, 1);
  }

  @Test
  void aKeyThatPostgresNoLongerEnforcesIsChecked() throws SQLException {
    String url =
        shards(
            Dialect.POSTGRESQL,
            1,
            "CREATE TABLE customers (id integer PRIMARY KEY)",
            "CREATE TABLE orders (customer_id integer NOT NULL REFERENCES customers, total integer)",
            "INSERT INTO customers VALUES (1); INSERT INTO orders VALUES (1, 30)")[0];
    assertThat(table(analyze(url), "orders").foreignKeys()).hasSize(1);
    Servers.execute(
        url, "ALTER TABLE orders DISABLE TRIGGER ALL; INSERT INTO orders VALUES (99, 500)");
    assertThat(rows(analyze(), TOTAL)).containsExactly("30");
  }
}
