package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.cluster.ColumnStatistics.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.ScannableTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterBuilderTest {
  private static final Hardware LARGE =
      Hardware.DEFAULT
          .inZone("eu")
          .withCores(32)
          .withRam(1e12)
          .withDisk(2e9, 1e9, 1e-5)
          .withNetwork(5e9);
  private static final Instant NOON = Instant.parse("2024-06-01T12:00:00Z");

  private final ScannableTable first = () -> Stream.<Object[]>of(new Object[] {new UUID(0, 1)});
  private final ScannableTable second = Stream::empty;

  private final Cluster built =
      Cluster.builder()
          .machines("db", 3, LARGE)
          .machine("far")
          .link(new Link("eu", "default", Double.POSITIVE_INFINITY, 0.08))
          .engine(Engine.SPARK)
          .timeZone(ZoneId.of("Europe/Berlin"))
          .indexedPrimaryKeys()
          .table(
              TableBuilder.named("sales.orders")
                  .column("id", Type.BIGINT)
                  .notNullColumn("buyer", Type.UUID, UNKNOWN.withDistinct(50))
                  .column(
                      "total",
                      Type.decimal(9, 2),
                      UNKNOWN.withRange(0, new BigDecimal("9.50")).withNullFraction(0.25))
                  .column("day", Type.DATE, UNKNOWN.withCommonValue(LocalDate.of(2024, 2, 29), 0.5))
                  .column(
                      "at",
                      Type.TIMESTAMPTZ,
                      UNKNOWN.withHistogram(List.of(NOON)).withAverageWidth(8))
                  .rows(1e9)
                  .averageRowBytes(60)
                  .primaryKey("id")
                  .foreignKey("buyer", "users")
                  .uniqueIndex("buyer", "at")
                  .coveringIndex(List.of("day"), List.of("total"))
                  .hashIndex("total")
                  .sortedBy("at")
                  .placement(
                      PlacementBuilder.range(List.of("day"), List.of(LocalDate.of(2024, 1, 1)))
                          .on("db")
                          .replicas(2)))
          .table(
              TableBuilder.named("users")
                  .column("id", Type.UUID)
                  .primaryKey("id")
                  .placement(
                      PlacementBuilder.hash("id")
                          .shard(SourceBuilder.of(first), "db-2", "far")
                          .shard(SourceBuilder.of(second), "db-1")))
          .view("everyone", "SELECT * FROM users")
          .build();

  @Test
  void givesWhatItWasToldAndSoDoesItsFile(@TempDir Path folder) throws IOException {
    built.save(folder.resolve("cluster.json"));
    assertThat(JsonSchemaTest.VALIDATOR.validate(built.toJson())).isEmpty();
    for (Cluster cluster : List.of(built, Cluster.load(folder.resolve("cluster.json")))) {
      assertThat(cluster.machines().get(2)).isEqualTo(new Machine(2, "db-3", LARGE));
      assertThat(cluster.links())
          .containsExactly(new Link("eu", "default", Double.POSITIVE_INFINITY, 0.08));
      assertThat(cluster.engine()).isEqualTo(Engine.SPARK);
      assertThat(cluster.timeZone()).isEqualTo(ZoneId.of("Europe/Berlin"));
      assertThat(cluster.names()).containsExactly("sales.orders", "users", "everyone");
      ClusterTable orders = cluster.table("orders").orElseThrow();
      assertThat(orders.rows()).hasValue(1e9);
      assertThat(orders.averageRowBytes()).hasValue(60);
      assertThat(mapAll(orders.columns(), TableColumn::nullable))
          .containsExactly(false, false, true, true, true);
      assertThat(mapAll(orders.columns(), TableColumn::statistics))
          .containsExactly(
              UNKNOWN,
              UNKNOWN.withDistinct(50),
              UNKNOWN.withRange(BigDecimal.ZERO, new BigDecimal("9.50")).withNullFraction(0.25),
              UNKNOWN.withCommonValue(LocalDate.of(2024, 2, 29), 0.5),
              UNKNOWN.withHistogram(List.of(NOON)).withAverageWidth(8));
      assertThat(orders.foreignKeys())
          .containsExactly(new ForeignKey(ImmutableList.of(1), "users", ImmutableList.of(0)));
      assertThat(orders.uniqueKeys()).containsExactly(ImmutableList.of(1, 4));
      assertThat(orders.readableIndexes())
          .map(index -> index.method() + index.columns() + index.included() + index.clustered())
          .containsExactly(
              "btree[0][]false",
              "btree[1, 4][]false",
              "btree[3][2]false",
              "hash[2][]false",
              "btree[4][]true");
      assertThat(orders.placement().shardOf(List.of(LocalDate.of(2024, 1, 1)))).isEqualTo(1);
      assertThat(orders.placement().shards().get(1).copies())
          .map(Machine::name)
          .containsExactly("db-2", "db-3");
      assertThat(cluster.table("users").orElseThrow().placement().locatesRows()).isTrue();
    }
  }

  @Test
  void objectsStayTheSourcesWhenTheStateIsReadAgain() {
    for (Cluster cluster :
        List.of(
            built, built.withState(built.toJson()), built.withTimeZone(ZoneId.of("Asia/Tokyo")))) {
      assertThat(cluster.table("users").orElseThrow().placement().shards())
          .map(shard -> shard.source().table())
          .containsExactly(first, second);
    }
  }

  @Test
  void primaryKeysHaveIndexesOnlyIfItIsToldSo() {
    TableBuilder table =
        TableBuilder.named("t")
            .column("a", Type.INTEGER)
            .column("b", Type.INTEGER)
            .primaryKey("a")
            .index("b");
    assertThat(Cluster.builder().table(table).build().tables().get(0).readableIndexes()).hasSize(1);
    assertThat(
            Cluster.builder()
                .indexedPrimaryKeys()
                .table(table)
                .build()
                .tables()
                .get(0)
                .readableIndexes())
        .hasSize(2);
  }

  @Test
  void aBuiltClusterDoesNotFollowItsBuilders() {
    TableBuilder table =
        TableBuilder.named("t")
            .column("a", Type.INTEGER)
            .source(SourceBuilder.inline(List.of(List.of(1))));
    ClusterBuilder builder = Cluster.builder().table(table);
    Cluster cluster = builder.build();
    String before = cluster.toJson().toString();
    table.rows(5);
    builder.machine("more");
    assertThat(cluster.toJson()).hasToString(before);
    assertThat(cluster.tables().get(0).rows()).hasValue(1);
  }

  @Test
  void aFaultNamesItsPlace() {
    assertThatThrownBy(
            () ->
                Cluster.builder()
                    .table(TableBuilder.named("t").column("id", Type.BIGINT).primaryKey("ib"))
                    .build())
        .isInstanceOf(InvalidClusterException.class)
        .hasMessage("$.tables[0].primaryKey[0]: unknown column \"ib\"; the nearest is \"id\"");
    assertThatThrownBy(() -> PlacementBuilder.hash("id").shards(2).shard("db"))
        .hasMessageContaining("counted or listed");
    assertThatThrownBy(
            () ->
                States.table(
                    "'sortedBy': ['k'], 'indexes': [{'columns': ['price'], 'clustered': true}]"))
        .hasMessageStartingWith("$.tables[0].indexes: a table has one stored order");
  }
}
