package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.cost.rows.ColumnEstimate;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.RelationEstimate;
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
   * @param member the bit of the member whose key this is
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

  /** By the first key of each class. */
  private final Map<Expression, List<Skew>> known = new HashMap<>();

  private final Map<Expression, ColumnEstimate> estimates = new HashMap<>();

  public Skews(JoinBlock block, int machines) {
    this.block = block;
    this.machines = machines;
  }

  JoinBlock block() {
    return block;
  }

  List<Column> classOf(Column key) {
    return block.classOf(key);
  }

  /** The distribution with each column that the block makes equal to a part of its key. */
  Distribution withEqualKeys(Distribution distribution) {
    return distribution.keys().isEmpty()
        ? distribution
        : Distribution.of(
            distribution.partitioning(), mapAll(distribution.keys(), this::withEqualColumns));
  }

  private ImmutableSet<Column> withEqualColumns(ImmutableSet<Column> columns) {
    ImmutableSet.Builder<Column> all = null;
    for (Column column : columns.asList()) {
      if (!columns.containsAll(classOf(column))) {
        all = all == null ? ImmutableSet.<Column>builder().addAll(columns) : all;
        all.addAll(classOf(column));
      }
    }
    return all == null ? columns : all.build();
  }

  /** The skews of a key and of the columns that equal it, the worst first. */
  public List<Skew> of(Expression key) {
    return isOfOneMember(key)
        ? known.computeIfAbsent(equalKeys(key).get(0), this::find)
        : List.of();
  }

  private boolean isOfOneMember(Expression key) {
    return this != NONE && (key instanceof Column || Long.bitCount(block.membersOf(key)) == 1);
  }

  private List<? extends Expression> equalKeys(Expression key) {
    return key instanceof Column column ? classOf(column) : List.of(key);
  }

  private List<Skew> find(Expression key) {
    List<Skew> skews = new ArrayList<>();
    for (Expression equal : equalKeys(key)) {
      Map<Literal, Double> shares = shares(equal, HEAVY / machines);
      while (!shares.isEmpty()) {
        ImmutableList<Literal> heavy =
            ImmutableList.sortedCopyOf(
                Comparator.<Literal, Double>comparing(shares::get).reversed(), shares.keySet());
        long member = block.membersOf(equal);
        skews.add(
            new Skew(
                member,
                heavy.get(0).isNull() ? block.membersOf(equalKeys(key)) & ~member : 0,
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

  /** The fraction of the rows that the largest group has. */
  public static double largestShare(RelationEstimate rows, List<Column> keys) {
    double common = 1;
    for (Column column : keys) {
      ColumnEstimate key = rows.column(column);
      double most = Math.max(key.nullFraction(), 1 / Math.max(1, key.distinct()));
      for (ColumnStatistics.CommonValue value : key.commonValues(most)) {
        most = Math.max(most, value.fraction());
      }
      common *= most;
    }
    return Math.max(common, 1 / rows.groups(keys));
  }

  /** The shares that the machines really have of rows that are hashed on these keys. */
  static Partitioning loadOfGroups(Partitioning hashed, RelationEstimate rows, List<Column> keys) {
    double largest = hashed.isKeyed() && hashed.isReachable() ? largestShare(rows, keys) : 0;
    return largest * hashed.spread().machines().size() >= HEAVY
        ? hashed.skewedBy(null, largest)
        : hashed;
  }

  private ColumnEstimate estimate(Expression key) {
    int member = Long.numberOfTrailingZeros(block.membersOf(key));
    return estimates.computeIfAbsent(
        key, unused -> ColumnEstimate.of(key, block.members().get(member).estimate()));
  }

  /** The values that are known to be in at least a fraction of the rows, with their fractions. */
  private Map<Literal, Double> shares(Expression key, double least) {
    ColumnEstimate estimate = estimate(key);
    Map<Literal, Double> shares = new LinkedHashMap<>();
    if (estimate.nullFraction() >= least) {
      shares.put(Literal.of(null), estimate.nullFraction());
    }
    for (ColumnStatistics.CommonValue common : estimate.commonValues(least)) {
      // A filter's constants become common values, and may be numbers of another type.
      shares.put(
          key.type().isNumber()
              ? Literal.of(common.value())
              : new Literal(common.value(), key.type().unlimited()),
          common.fraction());
    }
    return shares;
  }

  /** The fraction of an input's rows that have these values in their key. */
  public double fractionWith(List<Literal> values, Expression key) {
    if (!isOfOneMember(key)) {
      return 0;
    }
    Map<Literal, Double> known = shares(key, 0);
    double even = 1 / Math.max(1, estimate(key).domain());
    return Math.min(1, values.stream().mapToDouble(value -> known.getOrDefault(value, even)).sum());
  }
}
