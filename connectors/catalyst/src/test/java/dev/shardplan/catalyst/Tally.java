package dev.shardplan.catalyst;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.shardplan.algebra.ShardplanException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs queries with the extension and without it, and keeps count. */
final class Tally {
  private final Multiset<String> counts = TreeMultiset.create();
  private final List<String> differences = new ArrayList<>();

  /** A plan that we leave as it is cannot give another answer, and is not run. */
  void compare(SparkSession session, String label, String sql, Predicate<Answer> hasOneAnswer) {
    counts.add("queries");
    Dataset<Row> query = session.sql(sql);
    try {
      String verdict = ShardplanExplain.of(query);
      if (!verdict.contains("Changed")) {
        counts.add(
            verdict
                .lines()
                .findFirst()
                .orElseThrow()
                .replaceAll("size of .* is", "size of an input is"));
        return;
      }
      counts.add("changed");
      verdict
          .lines()
          .filter(line -> line.contains("It has: "))
          .flatMap(
              line ->
                  Splitter.onPattern("[;,] ").splitToStream(line.replaceAll(".*It has: |\\.$", "")))
          .distinct()
          .forEach(counts::add);
      Answer ours = Answer.of(query);
      Answer theirs = Answer.ofSpark(session, sql);
      if (!hasOneAnswer.test(theirs)) {
        counts.add("changed, with no one answer");
      } else if (!ours.equals(theirs)) {
        differences.add(
            "%s: %s%n  ours: %.600s%n  Spark's: %.600s%n%s"
                .formatted(label, sql, ours, theirs, verdict));
      }
    } catch (ShardplanException e) {
      differences.add(
          "%s: %s%n  %s"
              .formatted(
                  label,
                  sql,
                  Throwables.getStackTraceAsString(Throwables.getRootCause(e))
                      .lines()
                      .limit(8)
                      .collect(joining("\n"))));
    }
  }

  void assertNoDifferences(String what, int leastChanged, String... rules) {
    System.out.printf(
        "%s, beside Spark %s:%n", what, org.apache.spark.package$.MODULE$.SPARK_VERSION());
    counts.forEachEntry((outcome, count) -> System.out.printf("%6d %s%n", count, outcome));
    assertThat(String.join("\n\n", differences)).isEmpty();
    assertThat(counts.count("changed")).isGreaterThanOrEqualTo(leastChanged);
    assertThat(List.of(rules)).isSubsetOf(counts.elementSet());
  }
}
