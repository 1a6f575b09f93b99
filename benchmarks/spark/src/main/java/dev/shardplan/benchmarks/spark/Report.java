package dev.shardplan.benchmarks.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.math.Quantiles;
import dev.shardplan.spark.Traffic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.stat.correlation.SpearmansCorrelation;

/** The benchmark's table: a line for each query, and then the sums. */
final class Report {
  private static final double MEGABYTE = 1e6;

  /** One query's runs. */
  record Line(
      String query, double predicted, Traffic ours, Map<SetUp, Traffic> spark, boolean isRight) {
    double best(ToDoubleFunction<Traffic> measure, SetUp... among) {
      return Arrays.stream(among)
          .filter(spark::containsKey)
          .map(spark::get)
          .mapToDouble(measure)
          .min()
          .orElse(Double.NaN);
    }
  }

  private final List<Line> lines = new ArrayList<>();

  Report() {
    System.out.printf("%-6s|%42s |%42s |%n", "", "megabytes moved", "seconds");
    String half = "%8s%9s%9s%9s%7s".formatted("ours", "defaults", "cbo", "tuned", "/best");
    System.out.printf("%-6s|%s |%s | predicted  rows%n", "query", half, half);
  }

  void add(Line line) {
    lines.add(line);
    print(line.query(), List.of(line));
  }

  boolean isRight() {
    return lines.stream().allMatch(Line::isRight);
  }

  /** Each sum is set against that of the best set-up for each query. */
  void finish() {
    print("sum", lines);
    Line worst =
        Collections.max(
            lines,
            Comparator.comparingDouble(
                line -> ratio(List.of(line), Traffic::seconds, SetUp.values())));
    System.out.printf(
        Locale.ROOT,
        "%nSlowest beside Spark's best: %s, %.2f times. Time beside the better of defaults and CBO: %.2f.%n",
        worst.query(),
        ratio(List.of(worst), Traffic::seconds, SetUp.values()),
        ratio(lines, Traffic::seconds, SetUp.DEFAULTS, SetUp.CBO));
    if (lines.size() > 2) {
      System.out.printf(
          Locale.ROOT,
          "Predicted and measured seconds: rank correlation %.2f; the median query is off by a factor of %.2f.%n",
          new SpearmansCorrelation()
              .correlation(
                  lines.stream().mapToDouble(Line::predicted).toArray(),
                  lines.stream().mapToDouble(line -> line.ours().seconds()).toArray()),
          Quantiles.median()
              .compute(
                  mapAll(
                      lines,
                      line ->
                          Math.exp(Math.abs(Math.log(line.predicted() / line.ours().seconds()))))));
    }
  }

  private static void print(String label, List<Line> lines) {
    System.out.printf(
        Locale.ROOT,
        "%-6s|%s |%s |%10.2f  %s%n",
        label,
        half(lines, run -> run.bytes() / MEGABYTE),
        half(lines, Traffic::seconds),
        sum(lines, Line::predicted),
        lines.stream().allMatch(Line::isRight) ? "right" : "DIFFER");
  }

  private static String half(List<Line> lines, ToDoubleFunction<Traffic> measure) {
    return String.format(
            Locale.ROOT,
            "%8.2f%s%7.2f",
            sum(lines, line -> measure.applyAsDouble(line.ours())),
            Arrays.stream(SetUp.values())
                .map(
                    setUp ->
                        String.format(
                            Locale.ROOT, "%9.2f", sum(lines, line -> line.best(measure, setUp))))
                .collect(joining()),
            ratio(lines, measure, SetUp.values()))
        .replace("NaN", "  -");
  }

  private static double ratio(List<Line> lines, ToDoubleFunction<Traffic> measure, SetUp... among) {
    return sum(lines, line -> measure.applyAsDouble(line.ours()))
        / sum(lines, line -> line.best(measure, among));
  }

  private static double sum(List<Line> lines, ToDoubleFunction<Line> value) {
    return lines.stream().mapToDouble(value).sum();
  }
}
