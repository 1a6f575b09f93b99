package dev.shardplan.catalyst;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.ShardplanException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * What a query gives.
 *
 * @param rows as text, sorted
 * @param error the condition of Spark's error, or empty
 */
record Answer(String types, List<String> rows, String error) {
  private static final Pattern DOUBLE = Pattern.compile("-?\\d+\\.\\d{11,}(E-?\\d+)?|-0\\.0\\b");

  static Answer of(Dataset<Row> query) {
    try {
      List<String> rows = query.collectAsList().stream().map(Answer::text).sorted().toList();
      return new Answer(query.queryExecution().executedPlan().schema().catalogString(), rows, "");
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      List<Throwable> causes = Throwables.getCausalChain(e);
      if (Iterables.any(causes, ShardplanException.class::isInstance)) {
        throw e;
      }
      return new Answer(
          "",
          List.of(),
          Lists.reverse(causes).stream()
              .flatMap(
                  cause ->
                      cause instanceof SparkThrowable known
                          ? Stream.ofNullable(known.getCondition())
                          : Stream.empty())
              .findFirst()
              .orElse(e.toString()));
    }
  }

  /** With the extension off. */
  static Answer ofSpark(SparkSession session, String sql) {
    session.conf().set("spark.shardplan.enabled", false);
    try {
      return of(session.sql(sql));
    } finally {
      session.conf().unset("spark.shardplan.enabled");
    }
  }

  /**
   * The last digits of a sum of doubles follow the order of its rows, and either zero may stand for
   * both.
   */
  private static String text(Row row) {
    String text =
        IntStream.range(0, row.size())
            .mapToObj(
                i ->
                    row.get(i) instanceof byte[] bytes
                        ? Arrays.toString(bytes)
                        : String.valueOf(row.get(i)))
            .collect(joining("|"));
    return DOUBLE
        .matcher(text)
        .replaceAll(
            number ->
                row.schema().catalogString().contains("double")
                    ? String.valueOf(
                        new BigDecimal(number.group()).round(new MathContext(10)).doubleValue())
                    : number.group());
  }
}
