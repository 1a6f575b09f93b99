package dev.shardplan.jdbc.analyze;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.type.Type;
import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

class RoundedRangeTest {
  private static RoundedRange covering(Type type, Object one, Object other) {
    boolean ascends = type.compare(one, other) <= 0;
    Object min = ascends ? one : other;
    Object max = ascends ? other : one;
    RoundedRange range = RoundedRange.of(type, min, max).orElseThrow();
    assertThat(type.compare(range.min(), min)).isNotPositive();
    assertThat(type.compare(range.max(), max)).isNotNegative();
    return range;
  }

  @Property(seed = "1")
  void numbersAreCoveredWithLittleToSpare(@ForAll long one, @ForAll long other) {
    RoundedRange range = covering(Type.BIGINT, one, other);
    if (one != other) {
      assertThat(((Long) range.max()).doubleValue() - (Long) range.min())
          .isLessThanOrEqualTo(1.41 * Math.abs((double) one - other) + Math.ulp((double) one) * 2);
    }
  }

  @Property(seed = "1")
  void floatingPointNumbersAreCovered(@ForAll double one, @ForAll float other) {
    covering(Type.DOUBLE, one, (double) other);
    covering(Type.REAL, other, other / 3);
  }

  @Property(seed = "1")
  void instantsAreCoveredByWholeDays(
      @ForAll @LongRange(min = -9_000_000_000L, max = 9_000_000_000L) long second,
      @ForAll int later) {
    RoundedRange range =
        covering(
            Type.TIMESTAMPTZ, Instant.ofEpochSecond(second), Instant.ofEpochSecond(second + later));
    assertThat(range.min().toString()).endsWith("T00:00:00Z");
    assertThat(range.max().toString()).endsWith("T23:59:59.999999Z");
  }
}
