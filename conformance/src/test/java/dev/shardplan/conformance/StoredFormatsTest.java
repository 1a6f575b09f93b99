package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Schema;
import dev.shardplan.cluster.adapter.SchemaFactory;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.cluster.adapter.TranslatableTable;
import dev.shardplan.cost.rows.Feedback;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The files under {@code stored} are as a release wrote them, and every later one must read them.
 * Never edit one: a new version of a format gets a new folder.
 */
public class StoredFormatsTest {
  private static final List<String> ROWS =
      List.of(
          "[anti, 1]",
          "[difference, 1]",
          "[division, 1]",
          "[expressions, 2]",
          "[full, 4]",
          "[groups, 2]",
          "[intersection, 2]",
          "[lateral, 3]",
          "[mark, 3]",
          "[not in, 1]",
          "[pushed, 2]",
          "[semi, 3]",
          "[shared, 2]",
          "[single, 3]",
          "[skew, 6]",
          "[sum, 11]",
          "[window, 16]");
  private static final String COUNTED =
      "SELECT e.id FROM events e JOIN visits v ON e.who = v.who LEFT JOIN pages p ON p.page = v.page + 1 WHERE e.price > 2 AND e.note LIKE 't%'";

  /** A source that is offered subplans, and declines them. */
  private static final class Database implements TableFactory, TranslatableTable {
    @Override
    public String type() {
      return "database";
    }

    @Override
    public ScannableTable create(SourceDefinition source) {
      return this;
    }

    @Override
    public Stream<Object[]> scan() {
      return Stream.of(new Object[] {7L}, new Object[] {7L});
    }

    @Override
    public Stream<Object[]> scan(ScanRequest request) {
      return scan();
    }

    @Override
    public boolean takes(Expression condition, Map<Column, Integer> positions) {
      return false;
    }

    @Override
    public Object database() {
      return this;
    }

    @Override
    public Optional<ScannableTable> translate(Subplan subplan) {
      return Optional.empty();
    }
  }

  private static final class EmptySchemas implements SchemaFactory {
    @Override
    public String type() {
      return "empty";
    }

    @Override
    public Schema create(JsonInput json, Path directory) {
      return new Schema() {};
    }
  }

  public static String stored(String name) throws IOException {
    return Resources.toString(
        Resources.getResource("stored/1/" + name + ".json"), StandardCharsets.UTF_8);
  }

  public static Cluster cluster(String json) {
    return Cluster.parse(json, Adapters.builtIn().with(new Database()).with(new EmptySchemas()));
  }

  private static List<String> rows(Plan plan, Cluster cluster) {
    PlanChecker.check(plan, cluster);
    return mapAll(EmbeddedExecutor.forCluster(cluster).run(plan).rows(), Object::toString);
  }

  private final Cluster cluster = cluster(stored("cluster-state"));

  StoredFormatsTest() throws IOException {}

  @Test
  void aClusterState() {
    ClusterTable orders = cluster.table("sales.orders").orElseThrow();

    assertThat(cluster.machines().get(0).hardware().network()).isEqualTo(1.25e9);
    assertThat(cluster.links().get(0).latency()).isEqualTo(0.08);
    assertThat(cluster.engine().skewJoins()).isTrue();
    assertThat(cluster.engine().seconds(Engine.Rate.HASH_PROBE)).isEqualTo(1e-9);
    assertThat(orders.rows()).hasValue(1.5e9);
    assertThat(orders.foreignKeys()).hasSize(1);
    assertThat(orders.sample()).isPresent();
    assertThat(orders.placement().function()).isEqualTo("citus");
    assertThat(cluster.table("customers").orElseThrow().placement().shardOf(List.of("é\"", 7L)))
        .isEqualTo(1);
    assertThat(
            Optimizer.forCluster(cluster)
                .optimize(Sql.parse("SELECT id FROM finished", cluster))
                .estimate()
                .rows())
        .isCloseTo(0.49 * 1.5e9, withinPercentage(5));
  }

  @Test
  void aLogicalPlan() throws IOException {
    assertThat(
            rows(
                Optimizer.forCluster(cluster)
                    .optimize(AlgebraJson.read(stored("logical-plan"), cluster)),
                cluster))
        .isEqualTo(ROWS);
  }

  @Test
  void aPhysicalPlan() throws IOException {
    assertThat(rows(PlanJson.read(stored("physical-plan"), cluster), cluster)).isEqualTo(ROWS);
  }

  /** A count that no longer finds its operator would be lost without an error. */
  @Test
  void feedback() throws IOException {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    Optimizer corrected =
        optimizer.withEstimator(
            Feedback.parse(stored("feedback")).correcting(RowEstimator.standard(cluster)));

    assertThat(optimizer.optimize(Sql.parse(COUNTED, cluster)).estimate().rows())
        .isGreaterThan(1e6);
    assertThat(corrected.optimize(Sql.parse(COUNTED, cluster)).estimate().rows())
        .isCloseTo(4, withinPercentage(1));
  }

  @Test
  void eachFormatRefusesANewerVersion() throws IOException {
    Map<String, Consumer<String>> readers =
        Map.of(
            "cluster-state",
            StoredFormatsTest::cluster,
            "logical-plan",
            json -> AlgebraJson.read(json, cluster),
            "physical-plan",
            json -> PlanJson.read(json, cluster),
            "feedback",
            Feedback::parse);
    for (Map.Entry<String, Consumer<String>> reader : readers.entrySet()) {
      ObjectNode file =
          (ObjectNode) Json.parse(stored(reader.getKey()), InvalidInputException::new);
      assertThat(file.get("version").asInt()).isEqualTo(1);
      // The version must be the complaint, though a newer file has other fields too.
      assertThatThrownBy(
              () ->
                  reader
                      .getValue()
                      .accept(Json.print(file.put("version", 1000).put("novel", true))))
          .as(reader.getKey())
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("$.version: this is format version 1000");
    }
  }
}
