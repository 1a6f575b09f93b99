package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatTest {
  private final Cluster cluster = States.everyField();

  private static List<List<String>> copies(ClusterTable table) {
    return mapAll(table.placement().shards(), shard -> mapAll(shard.copies(), Machine::name));
  }

  @Test
  void readsMachinesAndLinks() {
    assertThat(cluster.machines())
        .extracting(Machine::name)
        .containsExactly("worker-1", "worker-2", "worker-3", "archive");
    assertThat(cluster.machines().get(2).hardware())
        .usingRecursiveComparison()
        .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-12, Double.class)
        .isEqualTo(new Hardware("eu", 16, 64.0 * (1L << 30), 2e9, 1e9, 1e-4, 1.25e9));
    assertThat(cluster.links()).containsExactly(new Link("eu", "us", 1.25e8, 0.08));
    assertThat(cluster.assumptions())
        .containsExactly(
            "machine archive has the default cores, ram, network, disk write, disk seek");
  }

  @Test
  void readsColumnsKeysAndStatistics() {
    ClusterTable orders = cluster.table("sales.orders").orElseThrow();
    assertThat(orders.rows()).hasValue(1.5e9);
    assertThat(orders.averageRowBytes()).hasValue(180);
    assertThat(orders.columns())
        .extracting(TableColumn::type)
        .containsExactly(Type.BIGINT, Type.BIGINT, Type.varchar(1), Type.DATE);
    assertThat(orders.columns())
        .extracting(TableColumn::nullable)
        .containsExactly(false, true, true, true);
    assertThat(orders.primaryKey()).containsExactly(0);
    assertThat(orders.foreignKeys())
        .containsExactly(new ForeignKey(ImmutableList.of(1), "customers", ImmutableList.of(1)));
    assertThat(orders.columns().get(1).statistics().distinct()).hasValue(1e8);
    assertThat(orders.columns().get(2).statistics())
        .isEqualTo(
            new ColumnStatistics(
                OptionalDouble.empty(),
                OptionalDouble.of(0.01),
                OptionalDouble.of(1),
                null,
                null,
                ImmutableList.of(),
                ImmutableList.of(new ColumnStatistics.CommonValue("F", 0.49))));
    ColumnStatistics placed = orders.columns().get(3).statistics();
    assertThat(placed.histogram())
        .containsExactly(placed.min(), LocalDate.of(1995, 4, 17), placed.max());
  }

  @Test
  void readsPlacementsSourcesAndViews() {
    ClusterTable orders = cluster.table("orders").orElseThrow();
    assertThat(copies(orders))
        .containsExactly(
            List.of("worker-1", "worker-2"),
            List.of("worker-2", "worker-3"),
            List.of("worker-3", "worker-1"),
            List.of("worker-1", "worker-2"));
    assertThat(orders.placement().locatesRows()).isFalse();
    assertThat(orders.sourceOf(3).orElseThrow().type()).isEqualTo("file");
    ClusterTable customers = cluster.table("PUBLIC.Customers").orElseThrow();
    assertThat(copies(customers))
        .containsExactly(List.of("worker-2", "archive"), List.of("archive"));
    assertThat(customers.sourceOf(0).orElseThrow().type()).isEqualTo("tape");
    assertThat(customers.rows()).hasValue(1001);
    assertThat(customers.columns().get(1).nullable()).isFalse();
    assertThat(cluster.view("FINISHED").orElseThrow().sql()).startsWith("SELECT");
  }

  @Test
  void everythingElseHasADefault() {
    Cluster least =
        States.parse("{'tables': [{'name': 't', 'columns': [{'name': 'k', 'type': 'uuid'}]}]}");
    assertThat(least.machines()).containsExactly(new Machine(0, "local", Hardware.DEFAULT));
    assertThat(least.tables().get(0).rows()).isEmpty();
    assertThat(least.tables().get(0).columns().get(0).type()).isEqualTo(Type.UUID);
    ClusterTable table = States.table("'rows': 1");
    assertThat(table.placement().kind()).isEqualTo(Placement.Kind.RANDOM);
    assertThat(copies(table)).containsExactly(List.of("m-1"), List.of("m-2"), List.of("m-3"));
    assertThat(copies(States.table("'placement': {'type': 'replicated'}")))
        .containsExactly(List.of("m-1", "m-2", "m-3"));
    assertThat(copies(States.table("'placement': {'type': 'SINGLE', 'on': 'm-2'}")))
        .containsExactly(List.of("m-2"));
  }

  @Test
  void theRowsOfShardsAddUpAlsoUnderOneSource() {
    assertThat(
            States.table(
                    "'source': {'type': 'tape'}, 'placement': {'shards': [{'on': 'm-1', 'rows': 2}, {'on': 'm-2', 'rows': 3}]}")
                .rows())
        .hasValue(5);
    assertThat(
            States.table("'placement': {'shards': [{'on': 'm-1', 'rows': 2}, {'on': 'm-2'}]}")
                .rows())
        .isEmpty();
  }

  @Test
  void aBoundIsTheLeastKeyOfItsShardAndNullIsInTheFirst() {
    Placement range =
        States.table("'placement': {'type': 'range', 'columns': ['k'], 'bounds': [10, 20]}")
            .placement();
    assertThat(
            Stream.of(null, 9L, 10L, 19L, 20L)
                .map(key -> range.shardOf(Collections.singletonList(key))))
        .containsExactly(0, 0, 1, 1, 2);
    Placement pairs = cluster.table("customers").orElseThrow().placement();
    assertThat(
            Stream.of(List.of("z", 9L), List.of("é\"", 4L), List.of("é\"", 5L)).map(pairs::shardOf))
        .containsExactly(0, 0, 1);
  }

  @Property(tries = 100, seed = "3")
  void aHashPlacementUsesTheDocumentedHash(@ForAll long key) {
    Placement hash =
        States.table("'placement': {'type': 'hash', 'columns': ['k'], 'shards': 7}").placement();
    assertThat(hash.shardOf(List.of(BigDecimal.valueOf(key))))
        .isEqualTo(RowHash.bucket(List.of(key), 7));
  }

  @Test
  void onlyABareNameLooksInOtherSchemas() {
    assertThat(cluster.table("public.orders")).isEmpty();
    Cluster twice =
        States.parse("{'views': [{'name': 'a.v', 'sql': ''}, {'name': 'b.v', 'sql': ''}]}");
    assertThatThrownBy(() -> twice.view("v"))
        .hasMessage("the name \"v\" is ambiguous: it could be a.v or b.v");
  }

  @ParameterizedTest
  @CsvSource({
    "SIZE, 512, 512",
    "SIZE, 1.5 kB, 1500",
    "SIZE, 2KiB, 2048",
    "SIZE, 64 gb, 64e9",
    "SIZE, 1 TiB, 1099511627776",
    "SIZE, 1e3 bytes, 1000",
    "RATE, 2 GB/s, 2e9",
    "RATE, 8 Mbit/s, 1e6",
    "RATE, 8 Gbps, 1e9",
    "RATE, 8 GBps, 8e9",
    "RATE, 1 MiB / sec, 1048576",
    "TIME, 0, 0",
    "TIME, 5 ns, 5e-9",
    "TIME, 100 µs, 1e-4",
    "TIME, .5 s, 0.5",
    "TIME, 2 min, 120"
  })
  void quantitiesHaveUnits(Quantity kind, String text, double amount) {
    assertThat(kind.read(JsonInput.of(Json.value(text), InvalidClusterException::new)))
        .isCloseTo(amount, withinPercentage(1e-9));
  }

  @ParameterizedTest
  @CsvSource({
    "SIZE, 0 GB",
    "SIZE, -1 GB",
    "SIZE, '1,5 GB'",
    "SIZE, 1 GB/s",
    "SIZE, 1e999",
    "SIZE, GB",
    "SIZE, ''",
    "RATE, 1 GB",
    "RATE, 10 Gb/s",
    "RATE, 1 GB/h",
    "TIME, 1 GB"
  })
  void aDoubtfulQuantityIsRefused(Quantity kind, String text) {
    assertThatThrownBy(
            () -> kind.read(JsonInput.of(Json.value(text), InvalidClusterException::new)))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContaining("\"" + text + "\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"one-machine", "tpch-8", "unequal-machines", "two-zones"})
  void aReadyMadeSpecHoldsTpchWithKeysThatAgree(String name) {
    Cluster spec = Cluster.spec(name);
    assertThat(spec.tables()).hasSize(8);
    assertThat(spec.assumptions()).isEmpty();
    assertThat(spec.table("nation").orElseThrow().rows()).hasValue(25);
    ClusterTable orders = spec.table("orders").orElseThrow();
    assertThat(orders.rows())
        .hasValue(10 * spec.table("customer").orElseThrow().rows().orElseThrow());
    assertThat(orders.columns().get(0).statistics().distinct()).isEqualTo(orders.rows());
  }

  @ParameterizedTest
  @CsvSource({"job, 21", "stats-ceb, 8", "tpch, 8", "tpcds, 24"})
  void realStatisticsLoad(String workload, int tables) {
    Path file =
        Path.of(
            System.getProperty("shardplan.root"), "../shared/workloads", workload, "cluster.json");
    assumeTrue(
        Files.exists(file) || "true".equals(System.getenv("CI")),
        "the shared workloads are missing");
    assertThat(Cluster.load(file).tables()).hasSize(tables);
  }
}
