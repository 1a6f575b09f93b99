package dev.shardplan.conformance;

import com.google.common.math.DoubleMath;
import java.math.BigDecimal;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Compares results. Numbers are equal across types, and within a tolerance if one is a float. */
public final class Rows {
  private static final double TOLERANCE = 1e-9;
  private static final int MOST_SHOWN = 12;

  private Rows() {}

  public static boolean sameInOrder(List<List<Object>> left, List<List<Object>> right) {
    return left.size() == right.size()
        && IntStream.range(0, left.size())
            .allMatch(i -> compareRows(left.get(i), right.get(i)) == 0);
  }

  public static boolean sameBag(List<List<Object>> left, List<List<Object>> right) {
    return left.size() == right.size() && without(left, right).isEmpty();
  }

  /** The bag difference. */
  public static List<List<Object>> without(List<List<Object>> rows, List<List<Object>> removed) {
    TreeMap<List<Object>, Integer> counts = new TreeMap<>(Rows::compareRows);
    removed.forEach(row -> counts.merge(row, 1, Integer::sum));
    return rows.stream().filter(row -> counts.merge(row, -1, Integer::sum) < 0).toList();
  }

  /** How two results differ, for a failure's message. */
  public static String difference(List<List<Object>> expected, List<List<Object>> actual) {
    return sameBag(expected, actual)
        ? "wrong order: expected " + first(expected) + " but got " + first(actual)
        : "wrong rows: expected %d and got %d; missing %s, surplus %s"
            .formatted(
                expected.size(),
                actual.size(),
                first(without(expected, actual)),
                first(without(actual, expected)));
  }

  private static List<List<Object>> first(List<List<Object>> rows) {
    return rows.subList(0, Math.min(rows.size(), MOST_SHOWN));
  }

  private static int compareRows(List<Object> left, List<Object> right) {
    int order = Integer.compare(left.size(), right.size());
    for (int i = 0; order == 0 && i < left.size(); i++) {
      order = compare(left.get(i), right.get(i));
    }
    return order;
  }

  private static int compare(Object left, Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left == null, right == null);
    }
    if (!(left instanceof Number first && right instanceof Number second)) {
      return left.toString().compareTo(right.toString());
    }
    if (!(isFloatingPoint(first) || isFloatingPoint(second))) {
      return new BigDecimal(first.toString()).compareTo(new BigDecimal(second.toString()));
    }
    double size = Math.max(Math.abs(first.doubleValue()), Math.abs(second.doubleValue()));
    return DoubleMath.fuzzyCompare(
        first.doubleValue(),
        second.doubleValue(),
        Double.isFinite(size) ? TOLERANCE * Math.max(1, size) : 0);
  }

  private static boolean isFloatingPoint(Number number) {
    return number instanceof Double || number instanceof Float;
  }
}
