package dev.shardplan.benchmarks;

import com.google.common.collect.Ordering;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** How many times too large or too small some estimates are. Counts are floored at 1. */
final class QErrors {
  private final List<Double> errors = new ArrayList<>();

  void add(double estimate, double truth) {
    double ratio = Math.max(1, estimate) / Math.max(1, truth);
    errors.add(Math.max(ratio, 1 / ratio));
  }

  void addAll(QErrors more) {
    errors.addAll(more.errors);
  }

  /** How many of the same joins these estimate better, by more than a hundredth. */
  long countBetterThan(QErrors others) {
    return IntStream.range(0, errors.size())
        .filter(i -> Math.log(others.errors.get(i) / errors.get(i)) > 0.01)
        .count();
  }

  String labelled(String label) {
    return "%-26s%s".formatted(label, this);
  }

  /** By nearest rank. */
  double percentile(int percent) {
    return Ordering.<Double>natural()
        .sortedCopy(errors)
        .get((errors.size() * percent + 99) / 100 - 1);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%5d joins  geomean %.3f  median %.2f  90th %.2f  95th %.2f  99th %.1f  worst %.1f",
        errors.size(),
        Math.exp(errors.stream().mapToDouble(Math::log).average().orElseThrow()),
        percentile(50),
        percentile(90),
        percentile(95),
        percentile(99),
        percentile(100));
  }
}
