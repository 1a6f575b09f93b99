package dev.shardplan.algebra.type;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stored tables are placed by this hash, so it may never change. */
class RowHashTest {
  /** Computed from the documented form by another implementation of MurmurHash3. */
  @ParameterizedTest
  @CsvSource({
    "integer, , 514e28b7, 6",
    "boolean, true, 42081a9b, 5",
    "bigint, 0, cec43499, 0",
    "integer, 42, f9a8610e, 0",
    "decimal, 42.00, f9a8610e, 0",
    "double, 42, f9a8610e, 0",
    "bigint, -1, 7e9ab5fe, 5",
    "decimal, 1.50, 529e6a93, 3",
    "double, 1.5, 529e6a93, 3",
    "varchar, '', 889cdcc9, 3",
    "varchar, né😀, 79c30b80, 4",
    "date, 2024-02-29, 248fa395, 3",
    "timestamp, 1969-12-31 23:59:59.5, 00a7af14, 4",
    "interval, 1 mon, 95e1cab3, 4"
  })
  void matchesTheTestVectors(String type, String text, String hash, int bucketOfSeven) {
    List<Object> key =
        Collections.singletonList(text == null ? null : Casts.cast(text, Type.parse(type)));
    assertThat(RowHash.hash(key)).isEqualTo(Integer.parseUnsignedInt(hash, 16));
    assertThat(RowHash.bucket(key, 7)).isEqualTo(bucketOfSeven);
  }

  @Test
  void hashesTheColumnsOfAKeyInOrder() {
    assertThat(RowHash.hash(Arrays.asList(1L, "a", null)))
        .isEqualTo(0xfd7e10b4)
        .isNotEqualTo(RowHash.hash(Arrays.asList("a", 1L, null)));
  }

  @Property(seed = "1")
  void equalNumbersHashAlikeWhateverTheirType(@ForAll int whole, @ForAll boolean withHalf) {
    BigDecimal decimal =
        BigDecimal.valueOf(whole).add(new BigDecimal(withHalf ? "0.500" : "0.000"));
    assertThat(RowHash.hash(List.of(decimal)))
        .isEqualTo(RowHash.hash(List.of(decimal.doubleValue())));
    assertThat(Values.equal(decimal, (long) whole)).isEqualTo(!withHalf);
    if (!withHalf) {
      assertThat(RowHash.hash(List.of(decimal))).isEqualTo(RowHash.hash(List.of((long) whole)));
    }
  }
}
