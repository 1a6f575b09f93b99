package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.cost.rows.ColumnEstimate;
import dev.shardplan.cost.rows.JoinBlock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The values of one member's key that are too common to be spread by a hash.
 *
 * @param member the bit of the member whose column this is
 * @param endedBy the members whose join removes the skew, as an inner join does with NULL keys
 * @param values the heavy values, the most common first; NULL may be among them
 * @param largest the fraction of the rows that have the first
 */
public record Skew(long member, long endedBy, ImmutableList<Literal> values, double largest) {
  /** A value is heavy from this fraction of one machine's even share. */
  private static final double HEAVY = 0.5;

  /** The skews of a class's columns, the worst first. */
  public static ImmutableList<Skew> of(
      List<? extends Expression> keys, JoinBlock block, int machines) {
    List<Skew> skews = new ArrayList<>();
    for (Expression key : keys) {
      if (key instanceof Column column) {
        Map<Literal, Double> shares = shares(column, block, HEAVY / machines);
        while (!shares.isEmpty()) {
          ImmutableList<Literal> heavy =
              ImmutableList.sortedCopyOf(
                  Comparator.<Literal, Double>comparing(shares::get).reversed(), shares.keySet());
          long member = block.membersOf(column);
          skews.add(
              new Skew(
                  member,
                  heavy.get(0).isNull() ? block.membersOf(keys) & ~member : 0,
                  heavy,
                  requireNonNull(shares.get(heavy.get(0)))));
          shares.keySet().removeIf(value -> value.isNull() || !heavy.get(0).isNull());
        }
      }
    }
    return ImmutableList.sortedCopyOf(Comparator.comparingDouble(Skew::largest).reversed(), skews);
  }

  public boolean isIn(long members) {
    return (member & members) != 0 && (endedBy & members) == 0;
  }

  private static ColumnEstimate estimate(Column column, JoinBlock block) {
    return block.members().get(block.ownerOf(column)).estimate().column(column);
  }

  /** The values that are known to be in at least a fraction of the rows, with their fractions. */
  private static Map<Literal, Double> shares(Column column, JoinBlock block, double least) {
    ColumnEstimate estimate = estimate(column, block);
    Map<Literal, Double> shares = new LinkedHashMap<>();
    if (estimate.nullFraction() >= least) {
      shares.put(Literal.of(null), estimate.nullFraction());
    }
    for (ColumnStatistics.CommonValue common : estimate.commonValues(least)) {
      // A filter's constants become common values, and may be numbers of another type.
      shares.put(
          column.type().isNumber()
              ? Literal.of(common.value())
              : new Literal(common.value(), column.type().unlimited()),
          common.fraction());
    }
    return shares;
  }

  /**
   * The values that the other input must replicate. A NULL key needs no partner, unless NULLs
   * match.
   */
  ImmutableList<Literal> toReplicate(boolean nullsMatch) {
    return keepIf(values, value -> nullsMatch || !value.isNull());
  }

  /** The fraction of the other input's rows that have these values in their key. */
  public static double fractionWith(List<Literal> values, Expression key, JoinBlock block) {
    if (!(key instanceof Column column)) {
      return 0;
    }
    Map<Literal, Double> known = shares(column, block, 0);
    double even = 1 / Math.max(1, estimate(column, block).domain());
    return Math.min(1, values.stream().mapToDouble(value -> known.getOrDefault(value, even)).sum());
  }
}
