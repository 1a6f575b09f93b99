package dev.shardplan.catalyst;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.LongMath;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.apache.spark.sql.SparkSession;

/**
 * Sums as longs give Spark's own digits, types and errors, from the smallest values to the largest.
 */
class DecimalSumsTest {
  @Property(seed = "5", tries = 12, shrinking = ShrinkingMode.OFF)
  void theyAreExact(
      @ForAll @IntRange(min = 9, max = 18) int precision,
      @ForAll @IntRange(min = 0, max = 9) int scale,
      @ForAll long seed) {
    Random random = new Random(seed);
    Supplier<String> number =
        () ->
            random.nextInt(9) == 0
                ? "NULL"
                : new BigDecimal(
                            random.nextInt(4) == 0
                                ? BigInteger.TEN.pow(precision).subtract(BigInteger.ONE)
                                : BigInteger.valueOf(
                                    random.nextLong()
                                        % LongMath.pow(10, 1 + random.nextInt(precision))),
                            scale)
                        .toPlainString()
                    + "BD";
    String type = "decimal(%d, %d)".formatted(precision, scale);
    SparkSession session = Sessions.usual();
    session.conf().set("spark.sql.ansi.enabled", seed % 4 != 0);
    session.sql(
        IntStream.range(0, 60)
            .mapToObj(
                row ->
                    "(%d, CAST(%s AS %4$s), CAST(%s AS %4$s))"
                        .formatted(row < 40 ? 0 : row / 2, number.get(), number.get(), type))
            .collect(joining(", ", "CREATE TEMP VIEW t (g, a, b) AS VALUES ", "")));

    for (String sql :
        List.of(
            "SELECT g, sum(a), avg(b), try_sum(a), sum(a * (1 - b)), sum(a - b + 0.001) FILTER (WHERE b > 0), sum(a * (1 - b) * 1.5) FROM t GROUP BY g",
            "SELECT sum(a), avg(a), sum(a * b) FROM t WHERE a < 0")) {
      assertThat(ShardplanExplain.of(session.sql(sql))).contains("as longs");
      assertThat(Answer.of(session.sql(sql))).isEqualTo(Answer.ofSpark(session, sql));
    }
  }
}
