package dev.shardplan.substrait;

import static dev.shardplan.substrait.Plans.CLUSTER;
import static dev.shardplan.substrait.Plans.rows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.util.JsonFormat;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import io.substrait.proto.FetchRel;
import io.substrait.proto.Plan;
import io.substrait.proto.PlanRel;
import io.substrait.proto.Rel;
import io.substrait.proto.SimpleExtensionURN;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Plans as other producers save them: deep, in JSON, and in the form of older versions. */
class FormsTest {
  private static final Plan PLAN =
      Substrait.write(
          Sql.parse(
              "SELECT k + 1 AS größe, 1.50, 5000000000, CAST(0.1 AS double precision), '\"' FROM r WHERE k > 2",
              CLUSTER));
  private static final String ROW = "4|1.50|5000000000|0.1|\"";

  @Test
  void jsonReadsAsProtobufsOwnParserReadsIt() throws InvalidProtocolBufferException {
    for (JsonFormat.Printer printer :
        List.of(
            JsonFormat.printer(),
            JsonFormat.printer().preservingProtoFieldNames().printingEnumsAsInts(),
            JsonFormat.printer().includingDefaultValueFields())) {
      assertThat(ProtobufJson.plan(Json.parse(printer.print(PLAN), InvalidQueryException::new)))
          .isEqualTo(PLAN);
    }
  }

  @Test
  void jsonMayBeSavedByHand() throws InvalidProtocolBufferException {
    LogicalPlan query =
        Substrait.read(
            "\uFEFF// saved\r\n" + JsonFormat.printer().print(PLAN).replace("\n", "\r\n"), CLUSTER);

    assertThat(query.outputs().get(0).name()).isEqualTo("größe");
    assertThat(rows(query)).containsExactly(ROW);
  }

  @Test
  void extensionsMayBeNamedByUri() {
    String json =
        Substrait.toJson(PLAN)
            .replace("extensionUrn", "extensionUri")
            .replaceAll("\"urn\":\"extension:io.substrait:(\\w+)", "\"uri\":\"/$1.yaml");
    assertThat(rows(Substrait.read(json, CLUSTER))).containsExactly(ROW);
    assertThat(rows(Substrait.read(withUri("/functions_arithmetic.yaml"), CLUSTER)))
        .containsExactly(ROW);
    assertThatThrownBy(() -> Substrait.read(withUri("/mine.yaml"), CLUSTER))
        .hasMessageContaining("of /mine.yaml");
  }

  private static byte[] withUri(String uri) {
    Plan.Builder old =
        PLAN.toBuilder()
            .clearExtensionUrns()
            .setUnknownFields(
                first(
                    UnknownFieldSet.Field.newBuilder()
                        .addLengthDelimited(
                            SimpleExtensionURN.newBuilder()
                                .setExtensionUrnAnchor(9)
                                .setUrn(uri)
                                .build()
                                .toByteString())));
    old.getExtensionsBuilderList()
        .forEach(
            declaration ->
                declaration
                    .getExtensionFunctionBuilder()
                    .clearExtensionUrnReference()
                    .setUnknownFields(first(UnknownFieldSet.Field.newBuilder().addVarint(9))));
    return old.build().toByteArray();
  }

  private static UnknownFieldSet first(UnknownFieldSet.Field.Builder field) {
    return UnknownFieldSet.newBuilder().addField(1, field.build()).build();
  }

  @Test
  void aUsersFunctionAnswersToItsForeignName() {
    Cluster cluster =
        CLUSTER.withFunctions(
            List.of(
                new ScalarFunction(
                    "twice",
                    Signature.of(Type.BIGINT, Signature.Parameter.INTEGER),
                    in -> 2 * in.integer(0))));
    Plan.Builder plan =
        Plans.plan(
            Plans.select(
                Plans.ONE_ROW,
                0,
                Plans.call("twice", Plans.I64, "dynamic_parameter { parameter_reference: 1 }")))
            .toBuilder();
    plan.addExtensionUrnsBuilder().setUrn("extension:com.example:mine");
    plan.addParameterBindingsBuilder().setParameterAnchor(1).getValueBuilder().setI32(21);

    assertThat(rows(Substrait.read(plan.build(), cluster))).containsExactly("42");
  }

  @Test
  void aJoinOfTwoHundredTablesReadsBack() {
    Plan plan =
        Substrait.write(
            Sql.parse(
                IntStream.range(1, 200)
                    .mapToObj(i -> " JOIN r t%d ON t%1$d.k = t%d.k".formatted(i, i - 1))
                    .collect(joining("", "SELECT t0.k FROM r t0", "")),
                CLUSTER));

    for (LogicalPlan read :
        List.of(
            Substrait.read(plan.toByteArray(), CLUSTER),
            Substrait.read(Substrait.toJson(plan), CLUSTER))) {
      assertThat(Subplans.nodes(read.root())).filteredOn(Scan.class::isInstance).hasSize(200);
    }
  }

  @Test
  void nestingPastTheLimitIsRefused() {
    Rel rel = Rel.getDefaultInstance();
    for (int i = 0; i < 600; i++) {
      rel = Rel.newBuilder().setFetch(FetchRel.newBuilder().setInput(rel)).build();
      rel.getSerializedSize();
    }
    Plan deep = Plan.newBuilder().addRelations(PlanRel.newBuilder().setRel(rel)).build();

    assertThatThrownBy(() -> Substrait.read(deep.toByteArray(), CLUSTER))
        .hasMessageContaining("nested more than 1000");
    assertThatThrownBy(() -> Substrait.read(deep, CLUSTER))
        .hasMessageContaining("nested more than 1000");
    assertThatThrownBy(
            () ->
                Substrait.read(
                    "{\"relations\": [{\"rel\": "
                        + "{\"fetch\": {\"input\": ".repeat(600)
                        + "{}"
                        + "}}".repeat(600)
                        + "}]}",
                    CLUSTER))
        .hasMessageContaining("1000");
  }
}
