package dev.shardplan.substrait;

import static dev.shardplan.substrait.Plans.BOOL;
import static dev.shardplan.substrait.Plans.CLUSTER;
import static dev.shardplan.substrait.Plans.I32;
import static dev.shardplan.substrait.Plans.I64;
import static dev.shardplan.substrait.Plans.LEFT;
import static dev.shardplan.substrait.Plans.RIGHT;
import static dev.shardplan.substrait.Plans.TEXT;
import static dev.shardplan.substrait.Plans.aggregate;
import static dev.shardplan.substrait.Plans.call;
import static dev.shardplan.substrait.Plans.cast;
import static dev.shardplan.substrait.Plans.field;
import static dev.shardplan.substrait.Plans.integer;
import static dev.shardplan.substrait.Plans.invocation;
import static dev.shardplan.substrait.Plans.option;
import static dev.shardplan.substrait.Plans.outer;
import static dev.shardplan.substrait.Plans.plan;
import static dev.shardplan.substrait.Plans.select;
import static dev.shardplan.substrait.Plans.where;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.UnknownFieldSet;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.sql.Sql;
import io.substrait.proto.FilterRel;
import io.substrait.proto.Plan;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What cannot be read is refused by name and place. */
class BadPlansTest {
  private static final Plan VARIED =
      Substrait.write(
          Sql.parse(
              """
      SELECT s, avg(k) * 1.5, rank() OVER (ORDER BY s), max(CASE WHEN s LIKE 'a%' THEN DATE '2024-01-01' + k END)
      FROM l LEFT JOIN (VALUES (1), (2)) v (n) ON k = n WHERE k IN (SELECT k FROM r WHERE r.k <> l.k + 1) OR k IN (1, 2)
      GROUP BY s UNION ALL SELECT 'x', 1, 2, NULL ORDER BY 1 LIMIT 3""",
              CLUSTER));

  static Stream<Arguments> refusals() {
    return Stream.of(
        Arguments.of(
            "expand { input { " + LEFT + " } }",
            "$.relations[0].root.input: the relation \"expand\" is not supported"),
        Arguments.of(
            where("read { local_files {} }", field(0)),
            "$.relations[0].root.input.filter.input.read: the table \"local_files\""),
        Arguments.of("filter {}", "filter.input: the relation is missing"),
        Arguments.of(LEFT.replace("'L'", "'lx'"), "unknown table \"lx\""),
        Arguments.of(LEFT.replace("'S'", "'t'"), "unknown column \"t\""),
        Arguments.of(
            RIGHT.replace(I32, TEXT), "the plan reads \"k\" as varchar, but it is integer"),
        Arguments.of(RIGHT.replace(I32, "i32 { type_variation_reference: 1 }"), "a type variation"),
        Arguments.of(
            RIGHT.replace("read {", "read { advanced_extension { enhancement { type_url: 'x' } }"),
            "an enhancement"),
        Arguments.of(select(LEFT, 2, field(2)), "project: there is no field 2 among 2"),
        Arguments.of(select(LEFT, 2, outer(0, 1)), "no query lies 1 steps out"),
        Arguments.of(
            select(LEFT, 2, call("shift_left", I32, field(0), integer(1))),
            "function \"shift_left\""),
        Arguments.of(
            select(LEFT, 2, call("add", I32, field(0), integer(1), option("overflow", "SATURATE"))),
            "\"add\" with overflow = SATURATE"),
        Arguments.of(
            select(LEFT, 2, call("add", I32, field(0), integer(1), option("mood", "ERROR"))),
            "\"add\" with mood = ERROR"),
        Arguments.of(
            select(
                LEFT,
                2,
                call(
                    "substring",
                    TEXT,
                    field(1),
                    integer(-1),
                    option("negative_start", "WRAP_FROM_END"))),
            "WRAP_FROM_END"),
        Arguments.of(
            select(
                LEFT,
                2,
                "window_function { "
                    + invocation("first_value", I32, field(0), option("ignore_nulls", "TRUE"))
                    + " }"),
            "\"first_value\" with ignore_nulls = TRUE"),
        Arguments.of(
            select(
                LEFT,
                2,
                call("divide", I32, field(0), integer(2), option("rounding", "TIE_TO_EVEN"))),
            "\"divide\" with rounding = TIE_TO_EVEN"),
        Arguments.of(select(LEFT, 2, cast(field(0), "func {}")), "the type \"func\""),
        Arguments.of(
            select(
                LEFT,
                2,
                cast(field(1), I32)
                    .replace("cast {", "cast { failure_behavior: FAILURE_BEHAVIOR_RETURN_NULL")),
            "gives NULL where it fails"),
        Arguments.of(
            select(LEFT, 2, "literal { precision_timestamp { precision: 9 value: 1 } }"),
            "finer than a microsecond"),
        Arguments.of(
            aggregate(
                LEFT, invocation("count", I64, "phase: AGGREGATION_PHASE_INTERMEDIATE_TO_RESULT")),
            "aggregation_phase_intermediate_to_result"),
        Arguments.of(
            select(
                LEFT,
                2,
                "subquery { scalar { input { "
                    + aggregate(RIGHT, invocation("sum", I64, outer(0, 1)))
                    + " } } }"),
            "an aggregate of an enclosing query's fields alone"),
        Arguments.of(
            "join { left { %s } right { %s } type: JOIN_TYPE_LEFT_ANTI expression { %s } post_join_filter { %3$s } }"
                .formatted(LEFT, RIGHT, call("is_null", BOOL, field(0))),
            "a post-join filter on this left_anti join"),
        Arguments.of(
            "set { op: SET_OP_MINUS_MULTISET inputs { %s } inputs { %1$s } }".formatted(RIGHT),
            "set_op_minus_multiset"),
        Arguments.of("reference { subtree_ordinal: 0 }", "relation 0 refers to itself"));
  }

  @ParameterizedTest
  @MethodSource
  void refusals(String root, String message) {
    assertThatThrownBy(() -> Substrait.read(plan(root).toByteArray(), CLUSTER))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining(message);
    assertThatThrownBy(() -> Substrait.read(plan(root), CLUSTER))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aFieldOfALaterVersionIsNotOverlooked() {
    Plan.Builder later = plan(where(LEFT, "literal { boolean: true }")).toBuilder();
    later
        .getRelationsBuilder(0)
        .getRootBuilder()
        .getInputBuilder()
        .getFilterBuilder()
        .setUnknownFields(
            UnknownFieldSet.newBuilder()
                .addField(77, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
                .build());

    assertThatThrownBy(() -> Substrait.read(later.build().toByteArray(), CLUSTER))
        .hasMessage("the unknown field 77 of Substrait's FilterRel is not supported");
    later
        .getRelationsBuilder(0)
        .getRootBuilder()
        .getInputBuilder()
        .getFilterBuilder()
        .setUnknownFields(
            UnknownFieldSet.newBuilder()
                .addField(
                    FilterRel.CONDITION_FIELD_NUMBER,
                    UnknownFieldSet.Field.newBuilder().addVarint(1).build())
                .build());
    assertThatThrownBy(() -> Substrait.read(later.build(), CLUSTER))
        .hasMessageContaining("the unknown field 3 of");
    assertThatThrownBy(
            () ->
                Substrait.read(
                    Substrait.toJson(plan(LEFT)).replace("baseSchema", "baseScheme"), CLUSTER))
        .hasMessage(
            "$.relations[0].root.input.read.baseScheme: unknown field \"baseScheme\"; the nearest is \"baseSchema\"");
  }

  @Test
  void aForeignFunctionIsNotTakenForTheStandardOneOfItsName() {
    Plan.Builder foreign = plan(select(LEFT, 2, call("upper", TEXT, field(1)))).toBuilder();
    foreign.addExtensionUrnsBuilder().setUrn("extension:com.example:text");

    assertThatThrownBy(() -> Substrait.read(foreign.build(), CLUSTER))
        .hasMessageContaining("the function \"upper\" of extension:com.example:text");
  }

  @Test
  void otherFilesAreNoPlans() {
    assertThatThrownBy(() -> Substrait.read("SELECT 1".getBytes(StandardCharsets.UTF_8), CLUSTER))
        .hasMessageContaining("not a Substrait plan");
    assertThatThrownBy(() -> Substrait.read(new byte[0], CLUSTER))
        .hasMessageContaining("one root relation, but found 0");
  }

  @Property(seed = "5", tries = 3000)
  void aDamagedPlanIsReadOrRefused(@ForAll Random random) {
    byte[] bytes = VARIED.toByteArray();
    for (int damage = random.nextInt(3); damage >= 0; damage--) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(random.nextBoolean() ? 8 : 256);
    }
    try {
      assertThat(Substrait.read(bytes, CLUSTER).root().freeColumns()).isEmpty();
    } catch (InvalidQueryException e) {
      assertThat(e.problem()).isNotBlank();
    }
  }
}
