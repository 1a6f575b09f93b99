package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ForeignKey;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AnalyzerTest extends AnalyzerFixture {
  private String shop(Dialect dialect, String name, int orders) throws SQLException {
    String url = Servers.create(dialect, folder, name);
    Servers.execute(
        url,
        "CREATE TABLE customers (id integer PRIMARY KEY, tier text NOT NULL, \"Odd \"\"%s' name\" numeric, seen timestamptz, token uuid, wait interval)",
        "CREATE TABLE orders (id bigint PRIMARY KEY, buyer integer REFERENCES customers (id), placed date, paid boolean, ratio double precision)",
        "CREATE TABLE nothing (id integer)",
        "INSERT INTO customers SELECT i, CASE WHEN i <= 10 THEN 'gold' ELSE 'plain' END, 1.5, '2024-01-01 00:00:00+00', NULL, '1 day' FROM generate_series(1, 5000) r(i)",
        "INSERT INTO orders SELECT i, CASE WHEN i % 2 = 0 THEN 1 + i / 2 % 10 ELSE 1 + (i - 1) / 2 % 5000 END, CASE WHEN i = 1 THEN DATE 'infinity' WHEN i % 4 > 0 THEN DATE '2024-01-01' + (i % 365)::integer END, i % 3 = 0, 'NaN' FROM generate_series(1, "
            + orders
            + ") r(i)");
    return url;
  }

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void aLargeTableIsSampledAndCounted(Dialect dialect) throws SQLException, IOException {
    Cluster cluster = analyzer(shop(dialect, "analyzed", 150_000)).writeTo(state());
    ClusterTable orders = cluster.table("orders").orElseThrow();
    assertThat(orders.rows()).hasValue(150_000);
    assertThat(orders.primaryKey()).containsExactly(0);
    assertThat(orders.foreignKeys())
        .containsExactly(new ForeignKey(ImmutableList.of(1), "customers", ImmutableList.of(0)));
    assertThat(orders.sample().orElseThrow().weights().length()).isEqualTo(1000);
    assertThat(statistics(cluster, "orders", 0).distinct()).hasValue(150_000);
    assertThat(statistics(cluster, "orders", 0).max()).isEqualTo(150_000L);
    assertThat(statistics(cluster, "orders", 1).distinct().orElseThrow())
        .isCloseTo(5000, withinPercentage(3));
    assertThat(statistics(cluster, "orders", 2).nullFraction()).hasValue(0.25);
    assertThat(statistics(cluster, "customers", 1).averageWidth()).hasValue(5);
    assertThat(
            plan(
                    cluster,
                    "SELECT o.id FROM orders o JOIN customers c ON buyer = c.id WHERE tier = 'gold'")
                .estimate()
                .rows())
        .isCloseTo(75_150, withinPercentage(10));
    String password = System.getenv(Servers.PASSWORD_VARIABLE);
    assertThat(Files.readString(state())).doesNotContain("\"" + password + "\"", "\"password\"");
  }

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void aKeyOfOneShardIsNoKeyOfTheTable(Dialect dialect) throws SQLException {
    Cluster cluster =
        analyzer(shop(dialect, "east", 70_000), shop(dialect, "west", 60_000)).writeTo(state());
    ClusterTable orders = cluster.table("orders").orElseThrow();
    assertThat(orders.primaryKey()).isEmpty();
    assertThat(notes)
        .anySatisfy(
            note -> assertThat(note).contains("orders", "primary key (id)", "60,000 values"))
        .anySatisfy(note -> assertThat(note).contains("orders is nearly the same", "2 times"));
    assertThat(table(cluster, "customers").primaryKey()).containsExactly(0);
    assertThat(mapAll(orders.placement().shards(), shard -> shard.rows().orElseThrow()))
        .containsExactly(70_000.0, 60_000.0);
    assertThat(statistics(cluster, "orders", 0).distinct().orElseThrow())
        .isCloseTo(70_000, withinPercentage(5));
    assertThat(
            EmbeddedExecutor.forCluster(cluster)
                .run(plan(cluster, "SELECT id FROM customers"))
                .rows())
        .hasSize(5000);
  }

  @Test
  void statementsGiveTypesAndKeysToFilesOfTheSameName() throws IOException {
    String schema =
        write(
            "schema.sql",
            """
        CREATE TABLE public."Zones" (code char(3), part int, note text DEFAULT 'not null', PRIMARY KEY (code, part));
        CREATE TABLE kinds (id serial PRIMARY KEY, shape geometry);
        CREATE TABLE trips (kind int NOT NULL REFERENCES kinds, code char(3), part int, fare numeric(8, 2));
        CREATE INDEX by_kind ON trips (kind);
        ALTER TABLE trips ADD CONSTRAINT zone FOREIGN KEY (code, part) REFERENCES "Zones" (code, part);
        """);
    Cluster cluster =
        analyzer(write("zones.csv", "code,part,note\n100,1,\n100,2,x\n"), schema).writeTo(state());
    ClusterTable zones = cluster.table("zones").orElseThrow();
    assertThat(zones.rows()).hasValue(2);
    assertThat(zones.primaryKey()).containsExactly(0, 1);
    assertThat(mapAll(zones.columns(), column -> column.type() + " " + column.nullable()))
        .containsExactly("char(3) false", "integer false", "varchar true");
    assertThat(
            mapAll(cluster.table("trips").orElseThrow().foreignKeys(), ForeignKey::referencedTable))
        .containsExactly("kinds", "Zones");
    assertThatThrownBy(
            () ->
                analyzer(write("zones.csv", "code,part,note\n100,1,\n100,1,x\n")).writeTo(state()))
        .hasMessageContaining("more than one row has the primary key (100, 1)");
  }

  @Test
  void aConstraintThatIsNotValidPromisesNothing() throws IOException {
    String schema =
        write(
            "schema.sql",
            """
        CREATE TABLE kinds (id int PRIMARY KEY, valid boolean, CHECK (NOT valid));
        CREATE TABLE trips (a int, b int, c int, d int);
        ALTER TABLE ONLY trips ADD CONSTRAINT a FOREIGN KEY (a) REFERENCES kinds (id) NOT VALID;
        ALTER TABLE trips ADD FOREIGN KEY (b) REFERENCES kinds (id) ON DELETE CASCADE not valid,
          ADD FOREIGN KEY (c) REFERENCES kinds (id) DEFERRABLE INITIALLY DEFERRED,
          ADD CHECK (c > 0);
        ALTER TABLE trips ADD CONSTRAINT d FOREIGN KEY (d) REFERENCES kinds (id) DEFERRABLE NOT VALID;
        ALTER TABLE trips ADD CONSTRAINT positive CHECK (a > 0) NOT VALID
        """);
    assertThat(analyzer(schema).writeTo(state()).table("trips").orElseThrow().foreignKeys())
        .containsExactly(new ForeignKey(ImmutableList.of(2), "kinds", ImmutableList.of(0)));
  }

  @Test
  void largeParquetShardsAreSampledEvenlyAndCountedTogether() throws IOException, SQLException {
    Files.createDirectories(folder.resolve("sales"));
    for (int part = 0; part < 2; part++) {
      Servers.execute(
          "jdbc:duckdb:",
          """
          COPY (SELECT i AS id, i %% 50000 AS item, CASE WHEN i %% 4 > 0 THEN i %% 2 END AS odd, i = 7 AS rare,
            repeat('x', CASE WHEN i %% 100 = 0 THEN 1000 ELSE 0 END) AS note
          FROM range(%d, %d) r(i)) TO '%s/sales/part-%d.parquet'"""
              .formatted(part * 150_000, (part + 1) * 150_000, folder, part));
    }
    Cluster cluster =
        analyzer(
                write(
                    "schema.sql",
                    "CREATE TABLE sales (id bigint, item bigint, odd bigint, rare boolean, note text)"),
                folder.toString())
            .writeTo(state());
    assertThat(statistics(cluster, "sales", 0).max()).isEqualTo(299_999L);
    assertThat(statistics(cluster, "sales", 0).distinct()).hasValue(300_000);
    assertThat((Long) statistics(cluster, "sales", 0).histogram().get(25))
        .isCloseTo(150_000, withinPercentage(2));
    assertThat(statistics(cluster, "sales", 1).distinct().orElseThrow())
        .isCloseTo(50_000, withinPercentage(4));
    assertThat(statistics(cluster, "sales", 2).nullFraction()).hasValue(0.25);
    assertThat(statistics(cluster, "sales", 3).distinct()).hasValue(2);
    assertThat(statistics(cluster, "sales", 4).averageWidth()).hasValue(10);
  }

  @Test
  void aRefreshKeepsWhatTheUserWrote() throws IOException {
    write("t.csv", "id;code\n1;7\n2;none\n");
    write(
        "cluster.json",
        """
        // Ours.
        {"description": "mine", "machines": [{"name": "w", "count": 2, "ram": "8 GiB"}],
         "tables": [{"name": "T", "rows": 9, "columns": [{"name": "code", "type": "varchar(9)", "distinct": 9}],
                     "placement": {"type": "hash", "columns": ["code"], "shards": 4},
                     "source": {"type": "file", "path": "./t.csv", "null": "none"}},
                    {"name": "other", "rows": 5, "columns": [{"name": "x", "type": "date"}]}],
         "views": [{"name": "v", "sql": "SELECT 1"}]}""");
    ObjectNode before = Cluster.load(state()).toJson();
    Cluster cluster = analyzer(folder.toString()).writeTo(state());
    for (String part :
        List.of(
            "/description",
            "/machines",
            "/views",
            "/tables/1",
            "/tables/0/placement",
            "/tables/0/source",
            "/tables/0/columns/0/type")) {
      assertThat(cluster.toJson().at(part)).as(part).isEqualTo(before.at(part));
    }
    assertThat(statistics(cluster, "t", 0).nullFraction()).hasValue(0.5);
    assertThat(statistics(cluster, "t", 1).max()).isEqualTo(2L);
    String written = Files.readString(state());
    assertThat(written).contains("// Ours.");
    analyzer().writeTo(state());
    assertThat(state()).hasContent(written);
  }

  @Test
  void partsAreShardsAndTheirStatisticsScale() throws IOException, SQLException {
    Files.createDirectories(folder.resolve("data/sales"));
    for (int part = 0; part < 2; part++) {
      Servers.execute(
          "jdbc:duckdb:",
          "COPY (SELECT i AS id, i % 500 AS item_id, i % 200 AS day_id, i % 3 AS kind FROM range("
              + part * 2000
              + ", "
              + (part + 1) * 2000
              + ") r(i)) TO '"
              + folder
              + "/data/sales/part-"
              + part
              + ".parquet'");
    }
    Servers.execute(
        "jdbc:duckdb:",
        "COPY (SELECT range AS id, range % 10 AS size FROM range(500)) TO '"
            + folder
            + "/data/items.parquet'",
        "COPY (SELECT range AS id FROM range(200)) TO '" + folder + "/data/days.csv'");
    Cluster cluster =
        analyzer(folder.resolve("data").toString())
            .withScale(1000, List.of("days"))
            .writeTo(state());
    assertThat(mapAll(cluster.tables(), table -> table.rows().orElseThrow()))
        .containsExactly(200.0, 5e5, 4e6);
    assertThat(
            IntStream.range(0, 4)
                .mapToDouble(
                    column -> statistics(cluster, "sales", column).distinct().orElseThrow()))
        .containsExactly(4e6, 5e5, 200.0, 3.0);
    assertThat(
            plan(
                    cluster,
                    "SELECT s.id FROM sales s, items i, days d WHERE item_id = i.id AND day_id = d.id AND size = 1")
                .estimate()
                .rows())
        .isCloseTo(4e5, withinPercentage(10));
  }
}
