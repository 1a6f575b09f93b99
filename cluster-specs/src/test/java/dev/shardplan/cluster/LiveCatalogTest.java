package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.cluster.ColumnStatistics.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.Schema;
import dev.shardplan.cluster.adapter.SchemaFactory;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that are loaded on first use, and changes that touch one table or machine. */
class LiveCatalogTest {
  private static final Type MOOD = Type.enumOf("mood", List.of("sad", "glad"));

  /** The tables app.t0 and so on, each of which refers to the next. */
  private static final class Chain implements TableLoader {
    final Multiset<String> asked = ConcurrentHashMultiset.create();
    final int length;
    boolean isBroken;

    Chain(int length) {
      this.length = length;
    }

    @Override
    public Optional<TableBuilder> load(String name) {
      asked.add(name);
      if (isBroken) {
        throw new IllegalStateException("no connection");
      }
      return Optional.of(name)
          .filter(own -> own.matches("(app\\.)?t\\d+"))
          .map(own -> Integer.parseInt(own.replaceAll("\\D", "")))
          .map(
              number ->
                  TableBuilder.named("app.t" + number)
                      .column("id", Type.BIGINT)
                      .column("next", Type.BIGINT, UNKNOWN.withRange(1, 9))
                      .column("mood", MOOD)
                      .primaryKey("id")
                      .foreignKey("next", "app.t" + (number + 1) % length)
                      .rows(number));
    }

    @Override
    public Collection<String> names() {
      asked.add("all names");
      return IntStream.range(0, length).mapToObj(number -> "app.t" + number).toList();
    }

    Cluster cluster() {
      return Cluster.builder().machines("m", 3).tablesFrom(this).build();
    }
  }

  private static ClusterTable table(Cluster cluster, String name) {
    return cluster.table(name).orElseThrow();
  }

  @Test
  void aTableIsLoadedOnceAndAlone() {
    Chain catalog = new Chain(1_000_000);
    Cluster cluster = catalog.cluster();
    ClusterTable table = table(cluster, "T7");
    assertThat(table(cluster, "App.t7")).isSameAs(table);
    Cluster changed =
        cluster
            .withStatistics("t7", 70)
            .withMachineDown("m-1")
            .withEngine(Engine.SPARK)
            .withTimeZone(ZoneId.of("Asia/Tokyo"));
    assertThat(table(changed, "t7").rows()).hasValue(70);
    assertThat(changed.type("mood")).hasValue(MOOD);
    assertThat(changed.hasPrivateStatistics()).isFalse();
    assertThat(catalog.asked).containsExactly("t7");
    assertThat(table.foreignKeys().get(0).referencedTable()).isEqualTo("app.t8");
    assertThat(catalog.asked).containsExactlyInAnyOrder("t7", "app.t8");
  }

  @Test
  void threadsGetTheSameTables() throws Exception {
    Chain catalog = new Chain(200);
    Cluster cluster = catalog.cluster();
    Callable<List<ClusterTable>> all =
        () -> IntStream.range(0, 200).mapToObj(number -> table(cluster, "app.t" + number)).toList();
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      for (Future<List<ClusterTable>> tables : threads.invokeAll(Collections.nCopies(4, all))) {
        assertThat(tables.get()).isEqualTo(all.call());
      }
    } finally {
      threads.shutdown();
    }
    assertThat(catalog.asked).hasSize(200).doesNotHaveDuplicates();
  }

  @Test
  void aMissOrAFailureIsTriedAgain() {
    Chain catalog = new Chain(2);
    Cluster cluster = catalog.cluster();
    assertThat(cluster.table("other")).isEmpty();
    assertThat(cluster.table("other")).isEmpty();
    assertThat(catalog.asked.count("other")).isEqualTo(2);
    catalog.isBroken = true;
    assertThatThrownBy(() -> cluster.table("t1")).hasMessage("no connection");
    catalog.isBroken = false;
    assertThat(cluster.table("t1")).isPresent();
  }

  @Test
  void whatTheBuilderWasGivenComesFirst() {
    Chain catalog = new Chain(3);
    Cluster cluster =
        Cluster.builder()
            .tablesFrom(catalog)
            .table(
                TableBuilder.named("app.t0")
                    .column("id", Type.BIGINT)
                    .primaryKey("id")
                    .foreignKey("id", "t1")
                    .rows(99))
            .view("v", "SELECT 1")
            .build();
    assertThat(cluster.table("v")).isEmpty();
    assertThat(catalog.asked).isEmpty();
    assertThat(cluster.names()).containsExactly("app.t0", "app.t1", "app.t2", "v");
    assertThat(cluster.tables())
        .map(table -> table.rows().orElseThrow())
        .containsExactly(99.0, 1.0, 2.0);
    assertThat(table(cluster, "t0").foreignKeys().get(0).referencedTable()).isEqualTo("app.t1");
  }

  @Test
  void aFaultNamesItsTable() {
    Cluster cluster =
        Cluster.builder()
            .tablesFrom(
                new TableLoader() {
                  @Override
                  public Optional<TableBuilder> load(String name) {
                    return Optional.of(
                        TableBuilder.named("t").column("id", Type.BIGINT).index("ib"));
                  }

                  @Override
                  public Collection<String> names() {
                    return List.of("t");
                  }
                })
            .build();
    assertThatThrownBy(() -> cluster.table("t"))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageStartingWith("table t: $.indexes[0].columns[0]: unknown column");
    assertThatThrownBy(() -> cluster.table("u"))
        .hasMessage("asked for the table \"u\", the loader gave \"t\"");
    Cluster chain = new Chain(2).cluster();
    assertThatThrownBy(() -> chain.withStatistics("t1", -1))
        .hasMessageStartingWith("table app.t1: $.rows: expected");
    assertThatThrownBy(() -> chain.withStatistics("t1", 1, Map.of("nxt", UNKNOWN)))
        .hasMessage("table app.t1: unknown column \"nxt\"; the nearest is \"next\"");
    assertThatThrownBy(() -> chain.withStatistics("s1", 1))
        .hasMessageContaining("the nearest is \"app.t1\"");
    assertThatThrownBy(() -> chain.withMachineDown("m-4"))
        .hasMessageStartingWith("unknown machine");
    assertThatThrownBy(() -> chain.withMachineDown("m")).hasMessage("every machine would be down");
  }

  @Test
  void aChangeKeepsAllButOneTablesStatistics() {
    Cluster before = States.everyField();
    Cluster after =
        before
            .withStatistics("orders", 5, Map.of("PLACED", UNKNOWN.withDistinct(2)))
            .withMachineUp("worker");
    assertThat(table(after, "customers")).isSameAs(table(before, "customers"));
    ClusterTable old = table(before, "orders");
    ClusterTable changed = table(after, "orders");
    assertThat(changed.definition()).isSameAs(old.definition());
    assertThat(changed.placement()).isSameAs(old.placement());
    assertThat(changed.source().orElseThrow()).isSameAs(old.source().orElseThrow());
    assertThat(changed.columns().get(2)).isEqualTo(old.columns().get(2));
    assertThat(changed.columns().get(3).statistics()).isEqualTo(UNKNOWN.withDistinct(2));
    assertThat(after.down()).isEmpty();
    assertThat(old.rows()).hasValue(1.5e9);
    assertThat(before.toJson()).isEqualTo(States.everyField().toJson());
  }

  @Test
  void aTypeOfNoLoadedTableIsStillFound() {
    assertThat(new Chain(2).cluster().type("mood")).hasValue(MOOD);
  }

  @Test
  void aSchemasTableKeepsItsStatisticsAndStaysOutOfTheState() {
    JsonNode definition = TableBuilder.named("supplied").column("id", Type.BIGINT).toJson();
    SchemaFactory factory =
        new SchemaFactory() {
          @Override
          public String type() {
            return "own";
          }

          @Override
          public Schema create(JsonInput json, Path directory) {
            return new Schema() {
              @Override
              public List<Member> tables() {
                return List.of(new Member(definition, null));
              }
            };
          }
        };
    Cluster cluster =
        Cluster.parse(
            """
            {"schemas": {"name": "s", "type": "own"},
             "tables": {"name": "t", "columns": {"name": "id", "type": "int"}}}""",
            Adapters.builtIn().with(factory));
    assertThatThrownBy(() -> cluster.withStatistics("supplied", 1))
        .hasMessage("table s.supplied: only its schema can change its statistics");
    Cluster changed = cluster.withStatistics("t", 7);
    assertThat(summary(changed.withState(changed.toJson()))).hasSize(2).isEqualTo(summary(changed));
  }

  @Test
  void aChangeKeepsNoEarlierVersionAlive() {
    Cluster cluster = new Chain(2).cluster().withStatistics("t0", 1);
    WeakReference<ClusterTable> earlier = new WeakReference<>(table(cluster, "t0"));
    cluster = cluster.withMachineDown("m-1").withStatistics("t0", 2);
    for (int attempt = 0; attempt < 20 && earlier.get() != null; attempt++) {
      System.gc();
    }
    assertThat(earlier.get()).isNull();
    assertThat(table(cluster, "t0").rows()).hasValue(2);
  }

  @Property(seed = "18", tries = 50)
  void theStateSaysWhatTheClusterDoes(
      @ForAll boolean isLoaded,
      @ForAll @Size(max = 12) List<@IntRange(max = 999) Integer> changes) {
    Cluster cluster = new Chain(5).cluster();
    cluster = isLoaded ? cluster : cluster.withState(cluster.toJson());
    for (int change : changes) {
      String table = "t" + change / 5 % 5;
      String machine = "m-" + (1 + change / 5 % 2);
      cluster =
          switch (change % 5) {
            case 0 -> cluster.withMachineDown(machine);
            case 1 -> cluster.withMachineUp(machine);
            case 2 -> cluster.withTimeZone(ZoneId.of("Asia/Tokyo"));
            case 3 -> cluster.withStatistics(table, change);
            default ->
                cluster.withStatistics(
                    table,
                    change,
                    Map.of("next", UNKNOWN.withDistinct(change).withCommonValue(change, 0.5)));
          };
    }
    Cluster read = Cluster.parse(Json.print(cluster.toJson()));
    assertThat(read.down()).isEqualTo(cluster.down());
    assertThat(summary(read)).hasSize(5).isEqualTo(summary(cluster));
  }

  private static List<List<Object>> summary(Cluster cluster) {
    return mapAll(
        cluster.tables(),
        table -> List.of(table.name(), table.rows(), table.columns(), table.definition()));
  }

  @Test
  void savingKeepsCommentsAndThePrivateStatisticsThatStillFit(@TempDir Path folder)
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("cluster.json"),
            """
            {"machines": [{"name": "m", "count": 2}], // ours
             "tables": [{"name": "t", "rows": 1, "columns": [{"name": "a", "type": "int"}, {"name": "b", "type": "int"}]}]}""");
    Cluster changed =
        Cluster.load(file)
            .withStatistics("t", 2)
            .withPrivateStatistics(
                "t",
                Json.parse(
                    "{\"columns\": [{\"name\": \"a\", \"max\": 777}, {\"name\": \"b\", \"max\": 888}]}",
                    InvalidClusterException::new))
            .withStatistics("t", 3, Map.of("b", UNKNOWN.withRange(0, 5)))
            .withMachineDown("m-2");
    changed.save(file);
    assertThat(file).content().contains("// ours").doesNotContain("777");
    for (Cluster cluster : List.of(changed, Cluster.load(file))) {
      assertThat(table(cluster, "t").rows()).hasValue(3);
      assertThat(table(cluster, "t").columns())
          .map(column -> column.statistics().max())
          .containsExactly(777L, 5L);
      assertThat(cluster.down()).map(Machine::name).containsExactly("m-2");
    }
  }
}
