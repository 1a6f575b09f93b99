package dev.shardplan.algebra.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardplan.algebra.EvaluationException;
import java.math.BigDecimal;
import java.math.BigInteger;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CastsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2.5|decimal|integer|3",
        "-2.5|decimal|integer|-3",
        "2.5|double|integer|2",
        "1.005|decimal|decimal(4,2)|1.01",
        "0.30000000000000004|double|decimal|0.3",
        "1e15|double|varchar|1e+15",
        "a😀c|varchar|varchar(2)|a😀",
        "2024-02-29 23:59|timestamp|date|2024-02-29",
        "14 months 90 minutes|interval|varchar|1 year 2 mons 01:30:00"
      })
  void convertsAsPostgresDoes(String text, String from, String to, String expected) {
    assertThat(Values.toText(Casts.cast(Casts.cast(text, Type.parse(from)), Type.parse(to))))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1.5|integer",
        "32768|smallint",
        "99.995|decimal(4,2)",
        "2023-02-29|date",
        "maybe|boolean",
        "1f|double",
        "soon|interval"
      })
  void namesTheValueThatHasNoCounterpart(String text, String to) {
    assertThatThrownBy(() -> Casts.cast(text, Type.parse(to)))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining(text);
  }

  /** The optimizer moves a cast that cannot fail, so that promise must hold at the extremes. */
  @Property(seed = "1")
  void aCastBetweenDecimalsFailsOnlyWhereItSaysSo(
      @ForAll("decimals") Type from, @ForAll("decimals") Type to) {
    BigDecimal largest = new BigDecimal(new BigInteger("9".repeat(from.precision())), from.scale());
    Throwable failure = catchThrowable(() -> Casts.cast(largest, to));
    assertThat(failure != null).isEqualTo(Casts.canFail(from, to));
  }

  @Provide
  Arbitrary<Type> decimals() {
    return Arbitraries.integers()
        .between(1, 6)
        .flatMap(
            digits ->
                Arbitraries.integers()
                    .between(0, digits)
                    .map(scale -> Type.decimal(digits, scale)));
  }
}
