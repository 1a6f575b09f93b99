package dev.shardplan.substrait;

import static dev.shardplan.substrait.Plans.BOOL;
import static dev.shardplan.substrait.Plans.I32;
import static dev.shardplan.substrait.Plans.I64;
import static dev.shardplan.substrait.Plans.LEFT;
import static dev.shardplan.substrait.Plans.ONE_ROW;
import static dev.shardplan.substrait.Plans.RIGHT;
import static dev.shardplan.substrait.Plans.TEXT;
import static dev.shardplan.substrait.Plans.aggregate;
import static dev.shardplan.substrait.Plans.call;
import static dev.shardplan.substrait.Plans.cast;
import static dev.shardplan.substrait.Plans.decimal;
import static dev.shardplan.substrait.Plans.field;
import static dev.shardplan.substrait.Plans.integer;
import static dev.shardplan.substrait.Plans.invocation;
import static dev.shardplan.substrait.Plans.none;
import static dev.shardplan.substrait.Plans.option;
import static dev.shardplan.substrait.Plans.outer;
import static dev.shardplan.substrait.Plans.rows;
import static dev.shardplan.substrait.Plans.select;
import static dev.shardplan.substrait.Plans.text;
import static dev.shardplan.substrait.Plans.value;
import static dev.shardplan.substrait.Plans.where;
import static dev.shardplan.substrait.Plans.word;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A plan that is read means what Substrait says, above all where SQL says something else. */
class MeaningTest {
  /** Sunday, 31 March 2024. */
  private static final String DAY = "literal { date: 19813 }";

  private static final String KEYS = select(LEFT, 2, field(0));

  @Test
  void anAverageHasItsDeclaredType() {
    assertThat(rows(aggregate(LEFT, invocation("avg", I32, field(0))))).containsExactly("1");
    assertThat(
            rows(
                aggregate(LEFT, invocation("avg", decimal(38, 2), cast(field(0), decimal(12, 2))))))
        .containsExactly("1.67");
    assertThat(rows(aggregate(LEFT, invocation("avg", I32, call("negate", I32, field(0))))))
        .containsExactly("-1");
  }

  @Test
  void aQuotientIsRightToItsDeclaredScale() {
    assertThat(
            value(
                call(
                    "divide",
                    decimal(38, 6),
                    cast(integer(2), decimal(9, 0)),
                    cast(integer(3), decimal(9, 0)))))
        .isEqualTo("0.666667");
    assertThat(
            value(
                call(
                    "divide",
                    decimal(38, 20),
                    cast(integer(2_000_000_000), decimal(10, 0)),
                    cast(integer(-3), decimal(9, 0)))))
        .isEqualTo("-666666666.66666666666666666667");
  }

  @Test
  void aProductLosesThePlacesThatItsTypeLacks() {
    String small = cast(text("0.0015"), decimal(38, 4));
    assertThat(value(call("multiply", decimal(38, 6), small, small))).isEqualTo("0.000002");
  }

  @Test
  void sumsAndDateFieldsAreIntegersAndDivideAsSuch() {
    assertThat(
            rows(
                select(
                    aggregate(LEFT, invocation("sum", I64, cast(field(0), I64))),
                    1,
                    call("divide", I64, field(0), "literal { i64: 2 }"))))
        .containsExactly("2");
    assertThat(
            value(
                call(
                    "divide",
                    I64,
                    call("extract", I64, word("YEAR"), DAY),
                    "literal { i64: 100 }")))
        .isEqualTo("20");
  }

  @Test
  void sumZeroOfNoRowsIsZero() {
    assertThat(
            rows(
                aggregate(
                    where(LEFT, "literal { boolean: false }"), invocation("sum0", I64, field(0)))))
        .containsExactly("0");
  }

  @Test
  void leastAndBetweenAreNullIfAnArgumentIs() {
    assertThat(value(call("least", I32, integer(1), none(I32)))).isEqualTo("null");
    assertThat(value(call("least_skip_null", I32, integer(1), none(I32)))).isEqualTo("1");
    assertThat(value(call("between", BOOL, integer(5), none(I32), integer(3)))).isEqualTo("null");
    assertThat(value(call("between", BOOL, integer(5), integer(1), integer(3)))).isEqualTo("false");
  }

  @Test
  void concatFollowsTheFirstSupportedPreference() {
    assertThat(value(call("concat", TEXT, text("a"), none(TEXT)))).isEqualTo("null");
    assertThat(
            value(
                call(
                    "concat",
                    TEXT,
                    text("a"),
                    none(TEXT),
                    option("NULL_handling", "OTHER", "IGNORE_NULLS", "ACCEPT_NULLS"))))
        .isEqualTo("a");
  }

  @Test
  void aCastCutsTextThatOutgrewItsDeclaredType() {
    String two = "varchar { length: 2 }";
    assertThat(value(cast(call("concat", two, text("ab"), text("cd")), two))).isEqualTo("ab");
  }

  @Test
  void aBackslashInAPatternIsACharacter() {
    assertThat(rows(where(LEFT, call("like", BOOL, field(1), text("a\\\\%")))))
        .containsExactly("2|a\\b");
  }

  @Test
  void paddingCountsOnlyOutsideComparisonsOfFixedText() {
    String padded = "literal { fixed_char: 'cd  ' }";
    assertThat(rows(where(LEFT, call("equal", BOOL, field(1), padded)))).containsExactly("2|cd");
    assertThat(
            rows(
                where(
                    LEFT,
                    "singular_or_list { value { %s } options { %s } }"
                        .formatted(field(1), padded))))
        .containsExactly("2|cd");
    assertThat(value(call("concat", TEXT, cast(padded, TEXT), text("e")))).isEqualTo("cd  e");
    assertThat(value(call("equal", BOOL, cast(padded, TEXT), text("cd")))).isEqualTo("false");
  }

  @ParameterizedTest
  @CsvSource({
    "MONTH, ONE, 3",
    "MONTH, ZERO, 2",
    "QUARTER, ZERO, 0",
    "DAY_OF_YEAR, ONE, 91",
    "ISO_WEEK, ONE, 13",
    "SUNDAY_DAY_OF_WEEK, ONE, 1",
    "SUNDAY_DAY_OF_WEEK, ZERO, 0",
    "MONDAY_DAY_OF_WEEK, ONE, 7",
    "MONDAY_DAY_OF_WEEK, ZERO, 6"
  })
  void dateFieldsCountFromOneOrZero(String component, String indexing, String expected) {
    assertThat(value(call("extract", I64, word(component), word(indexing), DAY)))
        .isEqualTo(expected);
  }

  @Test
  void secondsAreWholeAndADateStaysADate() {
    assertThat(
            value(
                call(
                    "extract",
                    I64,
                    word("SECOND"),
                    "literal { precision_timestamp { precision: 3 value: 1900 } }")))
        .isEqualTo("1");
    assertThat(
            value(
                call(
                    "subtract",
                    "date {}",
                    DAY,
                    "literal { interval_year_to_month { months: 1 } }")))
        .isEqualTo("2024-02-29");
  }

  @Test
  void aWindowWithoutBoundsSeesItsWholePartition() {
    String sorted = "sorts { expr { " + field(0) + " } direction: SORT_DIRECTION_ASC_NULLS_FIRST }";
    assertThat(
            rows(
                select(
                    LEFT,
                    2,
                    "window_function { " + invocation("sum", I64, field(0), sorted) + " }")))
        .containsExactly("5", "5", "5", "5");
    assertThat(
            rows(
                "window { input { %s } %s window_functions { %s } }"
                    .formatted(
                        KEYS,
                        sorted,
                        invocation(
                            "count",
                            I64,
                            "bounds_type: BOUNDS_TYPE_RANGE",
                            "upper_bound { current_row {} }"))))
        .containsExactlyInAnyOrder("null|1", "1|2", "2|4", "2|4");
  }

  @ParameterizedTest
  @CsvSource({
    "LEFT_SEMI, 1",
    "LEFT_ANTI, 2 2 null",
    "RIGHT_SEMI, 1",
    "RIGHT_ANTI, 3 null",
    "LEFT_MARK, 1|true 2|null 2|null null|null",
    "RIGHT_MARK, 1|true 3|null null|null",
    "LEFT_SINGLE, 1|1 2|null 2|null null|null",
    "RIGHT_SINGLE, 1|1 null|3 null|null",
    "RIGHT, 1|1 null|3 null|null",
    "OUTER, 1|1 2|null 2|null null|null null|3 null|null"
  })
  void everyTypeOfJoinByEveryAlgorithm(String type, String expected) {
    String sides = "left { %s } right { %s } type: JOIN_TYPE_%s ".formatted(KEYS, RIGHT, type);
    String condition = "expression { " + call("equal", BOOL, field(0), field(1)) + " }";
    String key = field(0).replace("selection", "");
    for (String join :
        List.of(
            "join { " + sides + condition + " }",
            "nested_loop_join { " + sides + condition + " }",
            "hash_join { %s left_keys %s right_keys %2$s }".formatted(sides, key),
            "merge_join { %s keys { left %s right %2$s comparison { simple: SIMPLE_COMPARISON_TYPE_EQ } } }"
                .formatted(sides, key))) {
      assertThat(rows(join)).as(join).containsExactlyInAnyOrder(expected.split(" "));
    }
  }

  @Test
  void aPostJoinFilterDropsPaddedRows() {
    assertThat(
            rows(
                "join { left { %s } right { %s } type: JOIN_TYPE_LEFT expression { %s } post_join_filter { %s } }"
                    .formatted(
                        KEYS,
                        RIGHT,
                        call("equal", BOOL, field(0), field(1)),
                        call("is_not_null", BOOL, field(1)))))
        .containsExactly("1|1");
  }

  @ParameterizedTest
  @CsvSource({
    "MINUS_PRIMARY, 2",
    "MINUS_PRIMARY_ALL, 2 2",
    "INTERSECTION_PRIMARY, 1 null",
    "INTERSECTION_MULTISET, 1",
    "INTERSECTION_MULTISET_ALL, 1",
    "UNION_DISTINCT, 1 2 3 null"
  })
  void setOperationsOfThreeInputs(String operation, String expected) {
    assertThat(
            rows(
                "set { op: SET_OP_%s inputs { %s } inputs { %s } inputs { %s } }"
                    .formatted(operation, KEYS, select(ONE_ROW, 0, integer(1)), RIGHT)))
        .containsExactlyInAnyOrder(expected.split(" "));
  }

  @Test
  void groupingSetsAreNumberedAndKeepTwinKeysApart() {
    assertThat(
            rows(
                "aggregate { input { %s } grouping_expressions { %s } grouping_expressions { %s } groupings { expression_references: 1 } groupings {} groupings { expression_references: 0 } measures { measure { %s } } }"
                    .formatted(
                        select(ONE_ROW, 0, integer(0), integer(0)),
                        field(0),
                        field(1),
                        invocation("sum0", I64, field(0)))))
        .containsExactlyInAnyOrder("null|0|0|0", "null|null|0|1", "0|null|0|2");
  }

  @ParameterizedTest
  @CsvSource({
    "'', null 2 2 1",
    "count: 0, ''",
    "count: -1 offset: 3, 1",
    "count_expr { literal { i64: 2 } } offset_expr { literal { i64: 1 } }, 2 2",
    "count_expr { literal { null { i64 {} } } }, null 2 2 1"
  })
  void aFetchInItsOldAndNewForm(String bounds, String expected) {
    assertThat(
            String.join(
                " ",
                rows(
                    "fetch { %s input { sort { input { %s } sorts { expr { %s } direction: SORT_DIRECTION_DESC_NULLS_FIRST } } } }"
                        .formatted(bounds, KEYS, field(0)))))
        .isEqualTo(expected);
  }

  @Test
  void aSubqueryReadsFieldsSeveralStepsOut() {
    String exists =
        "subquery { set_predicate { predicate_op: PREDICATE_OP_EXISTS tuples { %s } } }";
    String innermost =
        where(ONE_ROW, call("equal", BOOL, outer(0, 1), call("add", I32, outer(0, 2), integer(1))));
    assertThat(rows(where(KEYS, exists.formatted(where(RIGHT, exists.formatted(innermost))))))
        .containsExactly("2", "2");
  }

  @Test
  void allOverANullIsNeverTrue() {
    assertThat(
            rows(
                select(
                    KEYS,
                    1,
                    "subquery { set_comparison { reduction_op: REDUCTION_OP_ALL comparison_op: COMPARISON_OP_LE left { %s } right { %s } } }"
                        .formatted(field(0), RIGHT))))
        .containsExactlyInAnyOrder("null", "false", "false", "null");
  }

  @Test
  void referencesToOneRelationSeeTheSameRows() {
    String reference = "reference { subtree_ordinal: 1 }";
    assertThat(
            rows(
                "set { op: SET_OP_MINUS_PRIMARY_ALL inputs { %s } inputs { %1$s } }"
                    .formatted(reference),
                "fetch { count: 2 input { " + LEFT + " } }"))
        .isEmpty();
    assertThat(rows("cross { left { %s } right { %1$s } }".formatted(reference), RIGHT)).hasSize(9);
  }

  @Test
  void aScanFiltersOnItsSchemaAndThenProjects() {
    assertThat(
            rows(
                LEFT.replace(
                    "read {",
                    "read { filter { %s } projection { select { struct_items { field: 1 } } }"
                        .formatted(call("equal", BOOL, field(0), integer(1))))))
        .containsExactly("a");
  }

  @Test
  void aColumnHasThePlansTypeForIt() {
    assertThat(
            rows(
                select(
                    RIGHT.replace(I32, "fp64 {}"),
                    1,
                    call("divide", "fp64 {}", field(0), "literal { fp64: 2 }"))))
        .containsExactlyInAnyOrder("0.5", "1.5", "null");
    assertThat(
            rows(
                select(
                    RIGHT.replace(I32, I64),
                    1,
                    call("multiply", I64, field(0), integer(Integer.MAX_VALUE)))))
        .contains("6442450941");
  }
}
