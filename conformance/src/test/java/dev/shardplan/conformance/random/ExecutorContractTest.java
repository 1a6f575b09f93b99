package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.graph.Traverser;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.CreateTable;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Write;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.Rows;
import dev.shardplan.conformance.StoredFormatsTest;
import dev.shardplan.conformance.ThroughSubstrait;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds docs/executors.md, its JSON Schema and its worked executor to real plans. */
class ExecutorContractTest {
  private static final Path ROOT = Path.of(System.getProperty("shardplan.root"));
  private static final Pattern VECTOR =
      Pattern.compile("(?m)^\\| `(.+)` \\| `([0-9a-f ]+)` \\| `(\\w{8})` \\| (\\d) \\|$");

  private record Planned(Trial trial, Plan plan) {}

  private static List<Planned> random;
  private static JsonNode schema;
  private static Schema validator;
  private static Cluster storedCluster;
  private static Plan stored;

  /** Those with the operators that random queries seldom or never get. */
  private static List<Plan> rare;

  @BeforeAll
  static void plan() throws IOException {
    random =
        LongStream.range(0, 15)
            .mapToObj(Trial::batch)
            .flatMap(batch -> batch.trials().stream())
            .map(trial -> new Planned(trial, trial.optimizer().optimize(trial.query().get())))
            .toList();
    schema =
        Json.parse(
            Resources.toString(
                Resources.getResource(PlanJson.class, "physical-plan.schema.json"),
                StandardCharsets.UTF_8),
            InvalidInputException::new);
    validator =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(schema);
    storedCluster = StoredFormatsTest.cluster(StoredFormatsTest.stored("cluster-state"));
    stored = PlanJson.read(StoredFormatsTest.stored("physical-plan"), storedCluster);
    Cluster shop = Cluster.load(ROOT.resolve("optimizer/src/test/plans/cluster.json"));
    rare =
        mapAll(
            List.of(
                "SELECT max(day) FROM visits",
                "SELECT DISTINCT ON (depot) product FROM items",
                "SELECT id FROM orders WHERE payer = $1 ORDER BY total LIMIT $2",
                "SELECT order_id, rank() OVER (PARTITION BY order_id ORDER BY depot) FROM items ORDER BY order_id, depot"),
            sql -> Optimizer.forCluster(shop).optimize(Sql.parse(sql, shop)));
    LogicalPlan orders = Sql.parse("SELECT * FROM orders", shop);
    rare =
        concat(
            rare,
            mapAll(
                List.of(
                    new Write(
                        Write.Kind.INSERT,
                        shop.table("orders").orElseThrow(),
                        orders,
                        ImmutableList.of()),
                    new CreateTable("copy", orders, Destination.hashedOn(List.of("payer")))),
                Optimizer.forCluster(shop)::optimize));
  }

  private static List<Plan> all() {
    return concat(concat(List.of(stored), rare), mapAll(random, Planned::plan));
  }

  private static List<JsonNode> written() {
    return mapAll(
        all(), plan -> Json.parse(Json.print(PlanJson.write(plan)), InvalidInputException::new));
  }

  @Test
  void theSchemaAcceptsPlansOfEveryOperatorAndExpression() throws IOException {
    List<JsonNode> plans = written();
    List<String> operators =
        schema
            .at("/$defs/operator/properties/type/enum")
            .valueStream()
            .map(JsonNode::asText)
            .toList();
    List<String> expressions =
        schema
            .at("/$defs/expression/then/properties/type/enum")
            .valueStream()
            .map(JsonNode::asText)
            .toList();

    assertThat(plans).allSatisfy(plan -> assertThat(validator.validate(plan)).isEmpty());
    assertThat(plans.stream().flatMap(plan -> plan.findValuesAsText("type").stream()).distinct())
        .containsAll(operators)
        .containsAll(expressions);
    assertThat(Files.readString(ROOT.resolve("docs/executors.md")))
        .contains(mapAll(operators, type -> "`" + type + "`"));
    assertThat(
            all().stream()
                .flatMap(ExecutorContractTest::operators)
                .<Class<?>>map(Object::getClass)
                .distinct())
        // A foreign operator has no JSON.
        .containsExactlyInAnyOrderElementsOf(
            kindsOf(Operator.class).filter(kind -> kind != CallOperator.Foreign.class).toList());
  }

  private static Stream<Class<?>> kindsOf(Class<?> type) {
    return type.isInterface()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(ExecutorContractTest::kindsOf)
        : Stream.of(type);
  }

  private static Stream<Operator> operators(Plan plan) {
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .map(PhysicalNode::operator);
  }

  @Test
  void theSchemaRefusesAnUnknownFieldInEveryKindOfObject() {
    ObjectNode plan = PlanJson.write(stored);
    Map<List<String>, ObjectNode> kinds = new HashMap<>();
    for (JsonNode part : Traverser.<JsonNode>forTree(node -> node).depthFirstPreOrder(plan)) {
      if (part instanceof ObjectNode object) {
        kinds.putIfAbsent(ImmutableList.copyOf(object.fieldNames()), object);
      }
    }
    assertThat(kinds)
        .hasSizeGreaterThan(30)
        .allSatisfy(
            (fields, object) -> {
              object.put("novel", 1);
              assertThat(validator.validate(plan)).as("%s", fields).isNotEmpty();
              object.remove("novel");
            });
  }

  @Test
  void theManualsVectorsAreThoseOfTheHash() throws IOException {
    Cluster cluster = Cluster.spec("one-machine");
    assertThat(VECTOR.matcher(Files.readString(ROOT.resolve("docs/executors.md"))).results())
        .hasSize(14)
        .allSatisfy(
            vector -> {
              List<Object> key =
                  ThroughSubstrait.run(
                          Sql.parse("SELECT " + vector.group(1), cluster),
                          Optimizer.forCluster(cluster))
                      .get(0);
              assertThat(RowHash.hash(key))
                  .as(vector.group(1))
                  .isEqualTo(Integer.parseUnsignedInt(vector.group(3), 16))
                  .isEqualTo(
                      Hashing.murmur3_32_fixed()
                          .hashBytes(HexFormat.of().parseHex(vector.group(2).replace(" ", "")))
                          .asInt());
              assertThat(RowHash.bucket(key, 7)).isEqualTo(Integer.parseInt(vector.group(4)));
            });
  }

  @Test
  @SuppressWarnings("unchecked") // The example is on no class path.
  void theWorkedExecutorGivesTheRowsOfTheEmbeddedOne(@TempDir Path classes) throws Exception {
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-encoding",
                    "UTF-8",
                    "-d",
                    classes.toString(),
                    ROOT.resolve("examples/SmallExecutor.java").toString()))
        .isZero();
    List<Planned> runnable =
        keepIf(
            mapAll(random, planned -> withoutExtras(planned.trial)),
            planned ->
                operators(planned.plan)
                    .noneMatch(
                        operator ->
                            operator instanceof Operator.Window
                                || operator instanceof LoopOperator.Loop
                                || operator instanceof CallOperator.Generate));
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      Method run = loader.loadClass("SmallExecutor").getMethod("run", Plan.class);
      assertThat(runnable)
          .hasSizeGreaterThan(random.size() / 2)
          .allSatisfy(
              planned -> {
                List<List<Object>> expected = planned.trial.run(planned.plan);
                List<List<Object>> actual = (List<List<Object>>) run.invoke(null, planned.plan);
                assertThat(planned.trial.agree(expected, actual))
                    .as(() -> planned.trial.sql() + " gives " + Rows.difference(expected, actual))
                    .isTrue();
              });
    }
  }

  /** By the one line that the manual gives for an executor that has none. */
  private static Planned withoutExtras(Trial trial) {
    ObjectNode state = trial.cluster().toJson();
    state.withObjectProperty("engine").putArray("extras");
    Cluster cluster = Cluster.parse(Json.print(state));
    return new Planned(trial, Optimizer.forCluster(cluster).optimize(trial.query().get()));
  }
}
