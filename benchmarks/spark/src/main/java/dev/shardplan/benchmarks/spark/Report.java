package dev.shardplan.benchmarks.spark;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.math.Quantiles;
import dev.shardplan.algebra.Names;
import dev.shardplan.spark.Traffic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.stat.correlation.SpearmansCorrelation;

/** The benchmark's table: a line for each query, then the sums, and how each of ours compares. */
final class Report {
  private static final double MEGABYTE = 1e6;

  /** A shorter query's time is mostly noise. */
  private static final double LEAST_SECONDS = 1;

  /**
   * One query's fastest runs.
   *
   * @param predicted the seconds of our executor's plan
   */
  record Line(
      String query,
      double predicted,
      Map<Contender, Traffic> runs,
      boolean isChanged,
      boolean isRight) {
    double best(ToDoubleFunction<Traffic> measure, List<Contender> among) {
      return among.stream()
          .filter(runs::containsKey)
          .map(runs::get)
          .mapToDouble(measure)
          .min()
          .orElse(Double.NaN);
    }

    double slowdown(Contender ours) {
      return ratio(List.of(this), Traffic::seconds, ours, List.of(Contender.DEFAULTS));
    }
  }

  private final List<Contender> contenders;
  private final List<Line> lines = new ArrayList<>();

  Report(List<Contender> contenders) {
    this.contenders = contenders;
    String names =
        contenders.stream()
            .map(contender -> "%10s".formatted(Names.of(contender)))
            .collect(joining());
    System.out.printf(
        "%-6s|%s |%s |%n",
        "",
        Strings.padStart("megabytes moved", names.length(), ' '),
        Strings.padStart("seconds", names.length(), ' '));
    System.out.printf("%-6s|%s |%s | rows%n", "query", names, names);
  }

  void add(Line line) {
    lines.add(line);
    print(line.query(), List.of(line));
  }

  boolean isRight() {
    return lines.stream().allMatch(Line::isRight);
  }

  /** Spark's best is taken for each query, and for bytes and seconds apart. */
  void finish() {
    print("sum", lines);
    System.out.println();
    for (Contender ours : keepIf(Contender.OURS, contenders::contains)) {
      System.out.printf(
          Locale.ROOT,
          "The %s: %.2f of the seconds and %.2f of the bytes of Spark's defaults; %.2f and %.2f of its best.%n",
          Names.of(ours),
          ratio(lines, Traffic::seconds, ours, List.of(Contender.DEFAULTS)),
          ratio(lines, Traffic::bytes, ours, List.of(Contender.DEFAULTS)),
          ratio(lines, Traffic::seconds, ours, Contender.SPARKS),
          ratio(lines, Traffic::bytes, ours, Contender.SPARKS));
      lines.stream()
          .filter(line -> line.best(Traffic::seconds, List.of(Contender.DEFAULTS)) >= LEAST_SECONDS)
          .max(Comparator.comparingDouble(line -> line.slowdown(ours)))
          .ifPresent(
              worst ->
                  System.out.printf(
                      Locale.ROOT,
                      "  Slowest beside the defaults, of the queries of a second or more: %s, %.2f times.%n",
                      worst.query(),
                      worst.slowdown(ours)));
    }
    if (contenders.contains(Contender.EXTENSION)) {
      System.out.printf(
          "The extension changed %d of %d plans.%n",
          keepIf(lines, Line::isChanged).size(), lines.size());
    }
    if (contenders.contains(Contender.EXECUTOR) && lines.size() > 2) {
      ToDoubleFunction<Line> measured =
          line -> line.best(Traffic::seconds, List.of(Contender.EXECUTOR));
      System.out.printf(
          Locale.ROOT,
          "The executor's predicted and measured seconds: rank correlation %.2f; the median query is off by a factor of %.2f.%n",
          new SpearmansCorrelation()
              .correlation(
                  lines.stream().mapToDouble(Line::predicted).toArray(),
                  lines.stream().mapToDouble(measured).toArray()),
          Quantiles.median()
              .compute(
                  mapAll(
                      lines,
                      line ->
                          Math.exp(
                              Math.abs(
                                  Math.log(line.predicted() / measured.applyAsDouble(line)))))));
    }
  }

  private void print(String label, List<Line> some) {
    System.out.printf(
        "%-6s|%s |%s | %s%s%n",
        label,
        half(some, run -> run.bytes() / MEGABYTE),
        half(some, Traffic::seconds),
        some.stream().allMatch(Line::isRight) ? "right" : "DIFFER",
        contenders.contains(Contender.EXTENSION) && some.stream().noneMatch(Line::isChanged)
            ? ", unchanged"
            : "");
  }

  private String half(List<Line> some, ToDoubleFunction<Traffic> measure) {
    return contenders.stream()
        .map(
            contender ->
                String.format(Locale.ROOT, "%10.2f", sum(some, measure, List.of(contender))))
        .collect(joining());
  }

  private static double ratio(
      List<Line> lines, ToDoubleFunction<Traffic> measure, Contender ours, List<Contender> among) {
    return sum(lines, measure, List.of(ours)) / sum(lines, measure, among);
  }

  private static double sum(
      List<Line> lines, ToDoubleFunction<Traffic> measure, List<Contender> among) {
    return lines.stream().mapToDouble(line -> line.best(measure, among)).sum();
  }
}
