package dev.shardplan.optimizer.join;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.physical.Operator.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The plans that lost to one entry of the memo. The search keeps no losers, so they are found by
 * offering the sub-join's plans again, and keeping several instead of one.
 */
final class JoinAlternatives implements PlanSink {
  /** An implementation, and the cost of its whole plan. */
  record Priced(JoinImplementation implementation, double cost) {}

  private final MemoDistribution distribution;
  private final int wanted;

  /** The cheapest ways to meet, in rising cost. Each stands for one or more implementations. */
  private final List<MemoEntry> ways = new ArrayList<>();

  private JoinAlternatives(MemoDistribution distribution, int wanted) {
    this.distribution = distribution;
    this.wanted = wanted;
  }

  /**
   * The cheapest implementations that leave a sub-join's rows in a distribution, in rising cost.
   */
  static List<Priced> cheapest(
      int count, SubJoin result, MemoDistribution distribution, Memo memo, SearchSpace space) {
    // One implementation can be reached three times: with either input staying, and by a shuffle.
    JoinAlternatives alternatives =
        new JoinAlternatives(distribution, Ints.saturatedCast(3L * count));
    memo.replay(result, alternatives);
    Map<JoinImplementation, Priced> implementations = new LinkedHashMap<>();
    for (MemoEntry way : alternatives.ways) {
      JoinImplementation best = JoinImplementation.of(way, result.rows, space);
      double joining = way.cost - best.inputsCost(space.model);
      boolean isFixed = way.skewJoin != null;
      for (MemoEntry left :
          isFixed || way.stays(Side.LEFT) ? List.of(best.leftFrom()) : best.left().entries()) {
        for (MemoEntry right :
            isFixed || way.stays(Side.RIGHT) ? List.of(best.rightFrom()) : best.right().entries()) {
          JoinImplementation implementation = best.from(left, right);
          implementations.putIfAbsent(
              implementation,
              new Priced(implementation, joining + implementation.inputsCost(space.model)));
        }
      }
    }
    return implementations.values().stream()
        .filter(priced -> Double.isFinite(priced.cost))
        .sorted(Comparator.comparingDouble(Priced::cost))
        .limit(count)
        .toList();
  }

  @Override
  public double toBeat(MemoDistribution other) {
    if (other != distribution) {
      return Double.NEGATIVE_INFINITY;
    }
    return ways.size() < wanted ? Double.POSITIVE_INFINITY : ways.get(wanted - 1).cost;
  }

  @Override
  public MemoEntry improve(MemoDistribution other, double cost) {
    if (ways.size() == wanted) {
      ways.remove(wanted - 1);
    }
    int position = ways.size();
    while (position > 0 && ways.get(position - 1).cost > cost) {
      position--;
    }
    ways.add(position, new MemoEntry(other, cost));
    return ways.get(position);
  }
}
