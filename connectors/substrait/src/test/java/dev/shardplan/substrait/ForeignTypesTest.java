package dev.shardplan.substrait;

import static dev.shardplan.substrait.Plans.I64;
import static dev.shardplan.substrait.Plans.aggregate;
import static dev.shardplan.substrait.Plans.call;
import static dev.shardplan.substrait.Plans.cast;
import static dev.shardplan.substrait.Plans.field;
import static dev.shardplan.substrait.Plans.invocation;
import static dev.shardplan.substrait.Plans.rows;
import static dev.shardplan.substrait.Plans.text;
import static dev.shardplan.substrait.Plans.value;
import static dev.shardplan.substrait.Plans.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Types and literals in the forms that other producers give them. */
class ForeignTypesTest {
  /** Noon in Berlin on 30 March 2024, the day before the clocks go forward. */
  private static final String NOON =
      "literal { precision_timestamp_tz { precision: 0 value: 1711796400 } }";

  private static final String INSTANT = "precision_timestamp_tz { precision: 6 }";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      fp32: 0.1 | 0.1
      fixed_binary: 'ab' | \\x6162
      uuid: '0123456789abcdef' | 30313233-3435-3637-3839-616263646566
      precision_time { precision: 3 value: 1500 } | 00:00:01.5
      timestamp_tz: -1 | 1969-12-31 23:59:59.999999+00
      list { values { null { i32 {} } } values { i32: 2 } } | {NULL,2}
      list { values { fixed_char: 'a' } values { fixed_char: 'bc' } } | {a,bc}
      struct { fields { boolean: true } fields { empty_list { type { date {} } } } } | (t,{})
      """)
  void literals(String literal, String text) {
    assertThat(value("literal { " + literal + " }")).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      uuid: 'short' | 16 bytes, not 5
      time: 86400000000 | out of range
      precision_timestamp_tz { precision: 9 value: 1 } | finer than a microsecond
      list {} | needs items
      list { values { i32: 1 } values { string: '1' } } | all of one type
      map { key_values { key { null { i32 {} } } value { i32: 1 } } } | a NULL key
      user_defined { type_reference: 1 } | the type "user_defined"
      """)
  void literalsThatWeCannotHold(String literal, String problem) {
    assertThatThrownBy(() -> value("literal { " + literal + " }"))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining(problem);
  }

  @Test
  void aFunctionUsesTheZoneThatItIsGiven() {
    String berlin = text("Europe/Berlin");
    String day = "literal { interval_day_to_second { days: 1 precision: 6 } }";
    String month = "literal { interval_year_to_month { months: 1 } }";

    assertThat(value(call("extract", I64, word("HOUR"), NOON, berlin))).isEqualTo("12");
    assertThat(value(call("extract", I64, word("UNIX_TIME"), NOON, berlin)))
        .isEqualTo("1711796400");
    assertThat(value(call("add", INSTANT, NOON, day))).isEqualTo("2024-03-31 11:00:00+00");
    assertThat(value(call("add", INSTANT, NOON, month, berlin)))
        .isEqualTo("2024-04-30 10:00:00+00");
    assertThat(value(call("assume_timezone", INSTANT, "literal { date: 0 }", berlin)))
        .isEqualTo("1969-12-31 23:00:00+00");
  }

  @Test
  void realsAddUpAsDoubles() {
    String reals =
        """
        read { base_schema { names: 'r' struct { types { fp32 {} } } } virtual_table {
          values { fields { fp32: 16777216 } } values { fields { fp32: 1 } } } }""";
    assertThat(rows(aggregate(reals, invocation("sum", "fp64 {}", field(0)))))
        .containsExactly("16777217");
  }

  @Test
  void textIsNotCastToBytes() {
    assertThatThrownBy(() -> value(cast(text("a"), "binary {}")))
        .hasMessageContaining("a cast from varchar to binary");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      enum('a','b') | enum('b','a')
      struct(a integer, b integer) | struct(b integer, a integer)
      timestamptz | timestamp
      uuid | bytea
      """)
  void aColumnOfAnotherMeaningIsRefused(String declared, String actual) {
    LogicalPlan query = Sql.parse("SELECT v FROM t", cluster(declared));
    assertThatThrownBy(() -> Substrait.read(Substrait.write(query), cluster(actual)))
        .isInstanceOf(TypeMismatchException.class)
        .hasMessageContaining("the plan reads \"v\" as");
  }

  private static Cluster cluster(String type) {
    return Cluster.parse(
        "{\"tables\": [{\"name\": \"t\", \"columns\": [{\"name\": \"v\", \"type\": \"%s\"}]}]}"
            .formatted(type));
  }
}
