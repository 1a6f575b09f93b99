package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.type.Type;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class StandardTextTest {
  @Property(tries = 300, seed = "2")
  void anInstantIsReadAsItsTypeReadsIt(
      @ForAll @LongRange(min = -70_000_000_000L, max = 300_000_000_000L) long seconds,
      @ForAll @IntRange(max = 999_999) int micros) {
    Instant instant = Instant.ofEpochSecond(seconds, micros * 1000L);
    int year = instant.atOffset(ZoneOffset.UTC).getYear();
    assertThat(StandardText.read(Type.TIMESTAMPTZ.toText(instant), Type.TIMESTAMPTZ))
        .isEqualTo(year >= 1 && year <= 9999 ? instant : null);
  }

  @Test
  void otherFormsAreLeftToTheType() {
    for (String text : List.of("infinity", "2024-01-01 00:00:00+02", "2024-01-01 00:00:00")) {
      assertThat(StandardText.read(text, Type.TIMESTAMPTZ)).isNull();
    }
  }
}
