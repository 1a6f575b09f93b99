package dev.shardplan.algebra.type;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Ordering;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ValuesTest {
  @Test
  void ordersNumbersExactlyAcrossTypes() {
    List<Object> ascending =
        List.of(
            Double.NEGATIVE_INFINITY,
            Long.MIN_VALUE,
            new BigDecimal("0.1"),
            0.1,
            0x1p53,
            (1L << 53) + 1,
            Double.POSITIVE_INFINITY,
            Double.NaN);
    assertThat(Ordering.from(Values.ORDER).isStrictlyOrdered(ascending)).isTrue();
    assertThat(Values.compare(-0.0, 0.0)).isZero();
    assertThat(Values.key(-0.0)).isEqualTo(Values.key(new BigDecimal("0.00")));
  }

  @Test
  void ordersTextByCodePointRatherThanByUtf16Unit() {
    assertThat(
            Ordering.from(Values.ORDER)
                .isStrictlyOrdered(List.of("", "B", "a", "a ", "é", "～", "😀")))
        .isTrue();
  }

  @Test
  void aMonthEqualsThirtyDaysButIsAddedByTheCalendar() {
    assertThat(Values.equal(Interval.parse("1 month"), Interval.parse("30 days"))).isTrue();
    assertThat(Interval.parse("1 month").addTo(LocalDateTime.of(2024, 1, 31, 0, 0)))
        .isEqualTo(LocalDateTime.of(2024, 2, 29, 0, 0));
  }

  @Property(seed = "1")
  void anIntervalReadsBackFromItsText(
      @ForAll short months, @ForAll short days, @ForAll int micros) {
    Interval span = new Interval(months, days, micros * 1001L);
    assertThat(Interval.parse(span.toString())).isEqualTo(span);
  }
}
