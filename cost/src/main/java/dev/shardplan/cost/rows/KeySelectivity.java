package dev.shardplan.cost.rows;

import com.google.common.collect.ImmutableList;
import java.util.Comparator;
import java.util.List;

/**
 * The selectivity of equating one key across several members: each one but that with the smallest
 * domain finds its value with a chance of one in its own domain.
 */
final class KeySelectivity {
  private final long members;

  /** Bits of the members, from the smallest domain to the largest. */
  private final long[] bits;

  private final double[] domains;
  private final double[] presentFractions;

  /** One member's part in the key. */
  record Part(int member, double domain, double presentFraction) {}

  KeySelectivity(List<Part> parts) {
    List<Part> sorted = ImmutableList.sortedCopyOf(Comparator.comparingDouble(Part::domain), parts);
    bits = new long[sorted.size()];
    domains = new double[bits.length];
    presentFractions = new double[bits.length];
    long all = 0;
    for (int i = 0; i < bits.length; i++) {
      bits[i] = 1L << sorted.get(i).member;
      domains[i] = sorted.get(i).domain;
      presentFractions[i] = sorted.get(i).presentFraction;
      all |= bits[i];
    }
    members = all;
  }

  long members() {
    return members;
  }

  double among(long set) {
    if (Long.bitCount(set & members) < 2) {
      return 1;
    }
    double selectivity = 1;
    boolean isFirst = true;
    for (int i = 0; i < bits.length; i++) {
      if ((set & bits[i]) != 0) {
        selectivity *= isFirst ? presentFractions[i] : presentFractions[i] / domains[i];
        isFirst = false;
      }
    }
    return selectivity;
  }

  /** The domain of a key of several columns, which cannot exceed the rows of their table. */
  static double jointDomain(List<ColumnEstimate> columns, List<Double> domains) {
    double product = 1;
    double rows = 1;
    for (int i = 0; i < columns.size(); i++) {
      product *= domains.get(i);
      rows = Math.max(rows, Math.max(domains.get(i), columns.get(i).origin().rows()));
    }
    return Math.min(product, rows);
  }
}
