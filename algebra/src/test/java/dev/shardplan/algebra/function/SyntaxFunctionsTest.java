package dev.shardplan.algebra.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The functions that stand for SQL's syntax, whose values are those of PostgreSQL. */
class SyntaxFunctionsTest {
  private static Expression call(String name, Object... arguments) {
    Functions.Resolved resolved =
        Functions.standard()
            .resolve(
                name,
                Arrays.stream(arguments)
                    .map(value -> value instanceof Expression given ? given : Literal.of(value))
                    .toList());
    return new Call((ScalarFunction) resolved.function(), resolved.arguments());
  }

  private static Expression constant(String text, String type) {
    return Typing.cast(Literal.of(text), Type.parse(type));
  }

  private static String text(Expression value) {
    Object result = Evaluator.of(value, column -> 0).evaluate(new Object[0]);
    return result == null ? "NULL" : value.type().toText(result);
  }

  @ParameterizedTest
  @CsvSource({
    "1.5, day, 1 day",
    "1-2, year to month, 1 year 2 mons",
    "14, month, 1 year 2 mons",
    "1-11, year, 1 year",
    "1 2, day to hour, 1 day 02:00:00",
    "1:30, minute to second, 00:01:30",
    "1:30, hour to second, 01:30:00",
    "-1 2:03:04, day to minute, -1 days +02:03:00",
    "1 day 5 hours, day, 1 day"
  })
  void anIntervalsFieldsSayWhatIsCountedAndKept(String written, String fields, String value) {
    assertThat(text(call("interval_of", written, fields))).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource({
    "1.26 seconds, interval, 00:00:01.3",
    "-1.25 seconds, interval, -00:00:01.3",
    "10:00:00.25, time, 10:00:00.3",
    "2024-12-31 23:59:59.95, timestamp, 2025-01-01 00:00:00",
    "1999-01-01 00:00:00.25, timestamp, 1999-01-01 00:00:00.2",
    "2024-01-01 00:00:00.25Z, timestamptz, 2024-01-01 00:00:00.3+00"
  })
  void secondsAreRounded(String written, String type, String value) {
    assertThat(text(call("round_seconds", constant(written, type), 1))).isEqualTo(value);
  }

  @Test
  void aFieldHasItsOwnType() {
    Expression struct = call("named_struct", "a", 1, "B", constant("{x}", "text[]"));
    assertThat(call("field", struct, "b").type()).isEqualTo(Type.parse("text[]"));
    assertThat(text(call("field", struct, "a"))).isEqualTo("1");
    assertThat(text(call("row_to_json", struct))).isEqualTo("{\"a\":1,\"B\":[\"x\"]}");
    assertThat(text(call("field", call("row", 1, "x"), "f2"))).isEqualTo("x");
    assertThatThrownBy(() -> call("field", struct, "c")).isInstanceOf(UnknownNameException.class);
  }

  @Test
  void aMapIsReadByItsKey() {
    Expression map = constant("{a=1}", "map(text, integer)");
    assertThat(List.of("a", "b"))
        .map(key -> text(call("subscript", map, key)))
        .containsExactly("1", "NULL");
  }

  @Test
  void anEmptyArrayTakesAnyType() {
    assertThat(Typing.cast(call("array"), Type.parse("uuid[]")).type())
        .isEqualTo(Type.parse("uuid[]"));
    assertThat(text(call("||", call("array"), 1))).isEqualTo("{1}");
    assertThat(text(call("compare_all", "=", null, call("array")))).isEqualTo("true");
  }

  @Test
  void aTextConstantBecomesAnArrayBesideOne() {
    assertThat(text(call("compare_any", "<", 2, "{1,3}"))).isEqualTo("true");
    assertThat(text(call("||", constant("{a}", "text[]"), "{b}"))).isEqualTo("{a,b}");
    assertThat(text(call("||", "{a}", "{b}"))).isEqualTo("{a}{b}");
    assertThatThrownBy(() -> call("@>", constant("{1}", "integer[]"), constant("{a}", "text[]")))
        .isInstanceOf(TypeMismatchException.class);
  }
}
