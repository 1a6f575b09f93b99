package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A state that was analyzed, and shards that were filled, while {@code uuid} named an opaque value
 * and {@code real} a double. Each table's rows are numbered 1 to 6 in {@code n}.
 */
class EarlierTypesTest {
  private static final Path FILE =
      Path.of(System.getProperty("shardplan.root"))
          .resolve("conformance/src/test/resources/stored/1/earlier-types/cluster-state.json");

  /** Its object and its text hash to different shards. */
  private static final String FIRST = "'55a54008-ad1b-3589-aa21-0d2629c1df41'";

  private final Cluster cluster = Cluster.load(FILE);
  private final Optimizer optimizer = Optimizer.forCluster(cluster);

  private String rows(String sql) {
    return ThroughSubstrait.run(Sql.parse(sql, cluster), optimizer).toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"by_text", "by_object", "inline_text", "split"})
  void aUuidIsFoundWhereverItWasPlaced(String table) {
    assertThat(rows("SELECT n FROM " + table + " WHERE id = " + FIRST)).isEqualTo("[[1]]");
    assertThat(rows("SELECT count(DISTINCT id) FROM " + table)).isEqualTo("[[6]]");
    for (String other : List.of("by_text", "by_object", "by_opaque")) {
      assertThat(rows("SELECT count(*) FROM " + table + " a JOIN " + other + " b ON a.id = b.id"))
          .as(other)
          .isEqualTo("[[6]]");
    }
  }

  @Test
  void otherKeysAreFoundToo() {
    assertThat(rows("SELECT n FROM by_double WHERE id = CAST(0.1 AS real)")).isEqualTo("[[1]]");
    assertThat(rows("SELECT n FROM any_text WHERE id = 'k2'")).isEqualTo("[[2]]");
    assertThat(rows("SELECT count(*) FROM any_text JOIN by_json USING (id)")).isEqualTo("[[6]]");
    assertThat(rows("SELECT count(DISTINCT id) FROM by_opaque")).isEqualTo("[[6]]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"split", "planned", "any_text"})
  void shardsArePrunedWhereThatIsSure(String table) {
    assertThat(
            optimizer
                .optimize(Sql.parse("SELECT n FROM " + table + " WHERE id = " + FIRST, cluster))
                .fragments()
                .stream()
                .flatMap(fragment -> scans(fragment.root())))
        .singleElement()
        .satisfies(scan -> assertThat(scan.shards()).hasSize(1));
  }

  private static Stream<Operator.Scan> scans(PhysicalNode node) {
    return node.operator() instanceof Operator.Scan scan
        ? Stream.of(scan)
        : node.inputs().stream().flatMap(EarlierTypesTest::scans);
  }

  @Test
  void inlineValuesThatOnlyTheEarlierTypesHeldAreKept() {
    assertThat(rows("SELECT * FROM odd")).isEqualTo("[[\\xyz, no json, 1.0E300, anything]]");
  }

  @Test
  void statisticsStayButForValuesThatTheTypeLacks() {
    ClusterTable planned = cluster.table("planned").orElseThrow();
    ClusterTable split = cluster.table("split").orElseThrow();

    assertThat(planned.columns())
        .map(TableColumn::type)
        .startsWith(Type.UUID, Type.BYTEA, Type.JSONB, Type.REAL, Type.OPAQUE);
    assertThat(planned.columns().get(0).statistics().distinct()).hasValue(7);
    assertThat(planned.sample().orElseThrow().values()).containsOnlyKeys(5);
    assertThat(split.columns().get(2).statistics().min()).isEqualTo(0.1f);
    assertThat(split.sample().orElseThrow().values().get(2)).hasSize(6).contains(0.3f);
    assertThat(rows("SELECT count(DISTINCT b), count(j), max(r) FROM split"))
        .isEqualTo("[[2, 6, 0.6]]");
  }

  @Test
  void plansOfThatTimeStillRun() throws IOException {
    assertThat(Files.readAllLines(FILE.resolveSibling("physical-plans.jsonl")))
        .map(json -> optimizer.price(PlanJson.read(json, cluster)))
        .map(plan -> EmbeddedExecutor.forCluster(cluster).run(plan).rows().toString())
        .containsExactly(
            "[[1]]",
            "[[55a54008-ad1b-3589-aa21-0d2629c1df41, 0.1]]",
            "[[6, 2, 0.6]]",
            "[[6]]",
            "[[55a54008-ad1b-3589-aa21-0d2629c1df41, 2]]",
            "[[k2]]");
  }

  @Test
  void savingChangesNothing(@TempDir Path folder) throws IOException {
    cluster.withState(cluster.toJson()).save(folder.resolve("copy.json"));
    assertThat(folder.resolve("copy.json")).hasSameBinaryContentAs(FILE);
  }
}
