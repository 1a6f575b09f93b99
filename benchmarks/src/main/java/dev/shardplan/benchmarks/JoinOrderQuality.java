package dev.shardplan.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.Optimizer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;

/**
 * For each JOB query, the true cost of the order that estimates lead to, over that of the best
 * order. The cost is the sum of the rows of all joins, and only sets with a true count are
 * searched.
 */
public final class JoinOrderQuality {
  private JoinOrderQuality() {}

  public static void main(String[] arguments) throws IOException {
    Workload job = Workload.read("job");
    Optimizer optimizer = Optimizer.forCluster(job.cluster());
    RowEstimator standard = RowEstimator.standard(job.cluster());
    Map<String, RowEstimator> estimators =
        ImmutableMap.of(
            "Shardplan", standard,
            "distinct counts in joins", new DistinctCounts(standard, /* inFilters= */ false),
            "distinct counts throughout", new DistinctCounts(standard, /* inFilters= */ true));
    for (Map.Entry<String, RowEstimator> estimator : estimators.entrySet()) {
      Map<String, Double> ratios = new LinkedHashMap<>();
      for (Map.Entry<String, String> query : job.queries().entrySet()) {
        ratios.put(
            query.getKey(),
            ratio(
                query.getKey(),
                EstimatedJoins.largest(query.getValue(), optimizer, estimator.getValue())));
      }
      Map.Entry<String, Double> worst =
          Collections.max(ratios.entrySet(), Map.Entry.comparingByValue());
      System.out.printf(
          Locale.ROOT,
          "%-28s %d queries  geomean %.3f  worst %.1f (%s)%n",
          estimator.getKey(),
          ratios.size(),
          Math.exp(ratios.values().stream().mapToDouble(Math::log).average().orElseThrow()),
          worst.getValue(),
          worst.getKey());
    }
  }

  private static double ratio(String query, EstimatedJoins joins) throws IOException {
    List<String> lines =
        Files.readAllLines(Workload.directory().resolve("job-join-graphs").resolve(query + ".txt"));
    List<String> aliases = Splitter.on(' ').omitEmptyStrings().splitToList(lines.get(1));
    long[] bits = new long[aliases.size()];
    for (int member = 0; member < bits.length; member++) {
      bits[aliases.indexOf(joins.scan(member).orElseThrow().alias())] = 1L << member;
    }
    // In order of their masks, so that each set comes after its subsets.
    NavigableMap<Long, Double> truth = new TreeMap<>();
    for (String line : lines.subList(3, lines.size())) {
      List<String> fields = Splitter.on(' ').splitToList(line);
      long mask = Long.parseLong(fields.get(0));
      truth.put(
          IntStream.range(0, bits.length).mapToLong(i -> (mask >> i & 1) * bits[i]).sum(),
          Math.max(1, Double.parseDouble(fields.get(1))));
    }
    return trueCost(truth, joins.estimates()::rows)
        / trueCost(truth, set -> requireNonNull(truth.get(set)));
  }

  /** The true cost of the bushy order that is cheapest by the given sizes. */
  private static double trueCost(NavigableMap<Long, Double> truth, LongToDoubleFunction sizes) {
    int all = Math.toIntExact(truth.lastKey());
    double[] believed = new double[all + 1];
    double[] actual = new double[all + 1];
    Arrays.fill(believed, Double.POSITIVE_INFINITY);
    truth.forEach(
        (members, rows) -> {
          int set = Math.toIntExact(members);
          if (Integer.bitCount(set) == 1) {
            believed[set] = 0;
            return;
          }
          for (int left = (set - 1) & set; left > (set ^ left); left = (left - 1) & set) {
            if (believed[left] + believed[set ^ left] < believed[set]) {
              believed[set] = believed[left] + believed[set ^ left];
              actual[set] = actual[left] + actual[set ^ left] + rows;
            }
          }
          believed[set] += sizes.applyAsDouble(set);
        });
    return actual[all];
  }
}
