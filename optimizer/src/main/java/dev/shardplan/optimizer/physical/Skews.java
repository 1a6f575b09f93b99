package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.cost.rows.ColumnEstimate;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Partitioning;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keys of one block of joins: which are equal, and which have values too common to hash. */
public final class Skews {
  /** For a join of whose block nothing is known. */
  static final Skews NONE = new Skews(new JoinBlock(List.of(), List.of()), 1);

  /** A value is heavy from this fraction of one machine's even share. */
  private static final double HEAVY = 0.5;

  /**
   * The heavy values of one member's key.
   *
   * @param member the bit of the member whose column this is
   * @param endedBy the members whose join removes the skew, as an inner join does with NULL keys
   * @param values the most common first; NULL may be among them
   * @param largest the fraction of the rows that have the first
   */
  public record Skew(long member, long endedBy, ImmutableList<Literal> values, double largest) {
    public boolean isIn(long members) {
      return (member & members) != 0 && (endedBy & members) == 0;
    }

    /** The shares that the machines of a hashed partitioning really get. */
    public Partitioning loadOn(Partitioning hashed) {
      return hashed.skewedBy(values.get(0).value(), largest);
    }

    /**
     * The values that the other input must replicate. A NULL key needs no partner, unless NULLs
     * match.
     */
    public ImmutableList<Literal> toReplicate(boolean nullsMatch) {
      return keepIf(values, value -> nullsMatch || !value.isNull());
    }
  }

  private final JoinBlock block;
  private final int machines;

  /** By the first column of each class. */
  private final Map<Column, List<Skew>> known = new HashMap<>();

  public Skews(JoinBlock block, int machines) {
    this.block = block;
    this.machines = machines;
  }

  List<Column> classOf(Column key) {
    return block.classOf(key);
  }

  /** The distribution with each column that the block makes equal to a part of its key. */
  Distribution withEqualKeys(Distribution distribution) {
    return distribution.keys().isEmpty()
        ? distribution
        : Distribution.of(
            distribution.partitioning(),
            mapAll(
                distribution.keys(),
                part -> ImmutableSet.copyOf(Iterables.concat(mapAll(part, this::classOf)))));
  }

  /** The skews of a key and of the columns that equal it, the worst first. */
  public List<Skew> of(Expression key) {
    return key instanceof Column column && this != NONE
        ? known.computeIfAbsent(classOf(column).get(0), this::find)
        : List.of();
  }

  private List<Skew> find(Column key) {
    List<Skew> skews = new ArrayList<>();
    for (Column column : classOf(key)) {
      Map<Literal, Double> shares = shares(column, HEAVY / machines);
      while (!shares.isEmpty()) {
        ImmutableList<Literal> heavy =
            ImmutableList.sortedCopyOf(
                Comparator.<Literal, Double>comparing(shares::get).reversed(), shares.keySet());
        long member = block.membersOf(column);
        skews.add(
            new Skew(
                member,
                heavy.get(0).isNull() ? block.membersOf(classOf(key)) & ~member : 0,
                heavy,
                requireNonNull(shares.get(heavy.get(0)))));
        shares.keySet().removeIf(value -> value.isNull() || !heavy.get(0).isNull());
      }
    }
    skews.sort(
        Comparator.comparingDouble(Skew::largest)
            .reversed()
            .thenComparingInt(skew -> Long.numberOfTrailingZeros(skew.member)));
    return skews;
  }

  /**
   * The partitioning or, if the key is skewed in these members, the shares that their rows really
   * have.
   */
  Partitioning loadOf(Partitioning partitioning, Expression key, long members) {
    for (Skew skew :
        partitioning.isKeyed() && partitioning.isReachable() ? of(key) : List.<Skew>of()) {
      if (skew.isIn(members)) {
        return skew.loadOn(partitioning);
      }
    }
    return partitioning;
  }

  private ColumnEstimate estimate(Column column) {
    return block.members().get(block.ownerOf(column)).estimate().column(column);
  }

  /** The values that are known to be in at least a fraction of the rows, with their fractions. */
  private Map<Literal, Double> shares(Column column, double least) {
    ColumnEstimate estimate = estimate(column);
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

  /** The fraction of an input's rows that have these values in their key. */
  public double fractionWith(List<Literal> values, Expression key) {
    if (!(key instanceof Column column)) {
      return 0;
    }
    Map<Literal, Double> known = shares(column, 0);
    double even = 1 / Math.max(1, estimate(column).domain());
    return Math.min(1, values.stream().mapToDouble(value -> known.getOrDefault(value, even)).sum());
  }
}
