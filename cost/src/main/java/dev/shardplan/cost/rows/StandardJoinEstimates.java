package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cost.rows.guesses.Guess;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The size of a sub-join as a product of factors that each depend on the set alone: one for each
 * member, each class of equal columns and the other predicates of each set of members.
 */
final class StandardJoinEstimates implements JoinEstimates {
  /**
   * Statistics cannot show that every row has a match, so an anti join keeps at least this much.
   */
  private static final double LEAST_UNMATCHED = 0.05;

  /** Classes that the same members share, and so form one key. Its factor replaces theirs. */
  private record CompositeKey(BitSet classes, KeySelectivity joint) {}

  private final JoinBlock block;
  private final Consumer<String> assumptions;

  /** All members' columns side by side. */
  private final RelationEstimate product;

  private final double[] ownRows;

  /** What joining each member multiplies the rows by, before any class or predicate. */
  private final double[] factors;

  private final double[] matchedFractions;
  private final EqualColumns[] classes;
  private final FanOuts[] fanOuts;
  private final KeyOverlap.Cache overlaps;
  private final Guess guess;
  private final List<CompositeKey> compositeKeys = new ArrayList<>();
  private final long[] predicateMembers;
  private final double[] predicateFractions;

  StandardJoinEstimates(
      JoinBlock block, KeyOverlap.Cache overlaps, Guess guess, Consumer<String> assumptions) {
    this.guess = guess;
    this.overlaps = overlaps;
    this.block = block;
    this.assumptions = assumptions;
    int size = block.members().size();
    Map<Column, ColumnEstimate> columns = new HashMap<>();
    boolean isGuess = false;
    ownRows = new double[size];
    for (int i = 0; i < size; i++) {
      RelationEstimate estimate = block.members().get(i).estimate();
      columns.putAll(estimate.columns());
      ownRows[i] = estimate.rows();
      isGuess |= estimate.isGuess();
    }
    product = new RelationEstimate(Doubles.max(ownRows), columns, isGuess);
    factors = ownRows.clone();
    matchedFractions = new double[size];
    for (int i = 0; i < size; i++) {
      Join attachment = block.members().get(i).attachment();
      if (attachment != null) {
        attach(i, attachment);
      }
    }
    List<FanOuts> sampled = FanOuts.of(block, product);
    fanOuts = sampled.toArray(new FanOuts[0]);
    classes = new EqualColumns[block.equalColumns().size()];
    for (int i = 0; i < classes.length; i++) {
      List<Column> equal = block.equalColumns().get(i);
      classes[i] =
          new EqualColumns(
              block.membersOf(equal),
              mapAll(equal, product::column),
              FanOuts.inClass(sampled, i),
              overlaps,
              guess,
              assumptions);
    }
    findCompositeKeys();
    Map<Long, List<Expression>> predicates = new LinkedHashMap<>();
    for (Expression predicate : block.predicates()) {
      predicates
          .computeIfAbsent(block.membersOf(predicate), unused -> new ArrayList<>())
          .add(predicate);
    }
    predicateMembers = Longs.toArray(predicates.keySet());
    RelationEstimate padded = predicates.isEmpty() ? product : padded();
    Selectivity selectivity =
        new Selectivity(
            padded,
            assumptions,
            new Bands(block, padded, block.equalColumns(), assumptions),
            overlaps);
    predicateFractions = Doubles.toArray(mapAll(predicates.values(), selectivity::ofAll));
  }

  /** All members' columns, with the NULLs that outer joins add. */
  private RelationEstimate padded() {
    Map<Column, ColumnEstimate> columns = null;
    for (int i = 0; i < ownRows.length; i++) {
      Join attachment = block.members().get(i).attachment();
      if (attachment != null && attachment.kind().keepsRight()) {
        columns = columns == null ? new HashMap<>(product.columns()) : columns;
        for (Column column : block.members().get(i).node().columns()) {
          columns.put(column, padded(product.column(column), i));
        }
      }
    }
    return columns == null
        ? product
        : new RelationEstimate(product.rows(), columns, product.isGuess());
  }

  private ColumnEstimate padded(ColumnEstimate column, int member) {
    double unmatched =
        block.members().get(member).attachment() == null
            ? 0
            : (1 - matchedFractions[member]) / Math.max(1, factors[member]);
    return unmatched == 0
        ? column
        : column.withNullFraction(1 - (1 - column.nullFraction()) * (1 - unmatched));
  }

  /** Each pair of members is corrected once, by the widest key that it shares. */
  private void findCompositeKeys() {
    Set<BitSet> candidates = new LinkedHashSet<>();
    Set<Long> seen = new HashSet<>();
    for (int a = 0; a < classes.length; a++) {
      for (int b = 0; b < a; b++) {
        long shared = classes[a].members() & classes[b].members();
        if (Long.bitCount(shared) >= 2 && seen.add(shared)) {
          BitSet key = new BitSet();
          for (int other = 0; other < classes.length; other++) {
            key.set(other, (classes[other].members() & shared) == shared);
          }
          candidates.add(key);
        }
      }
    }
    for (BitSet key :
        ImmutableList.sortedCopyOf(
            Comparator.comparingInt(BitSet::cardinality).reversed(), candidates)) {
      long members =
          key.stream().mapToLong(index -> classes[index].members()).reduce(-1, (a, b) -> a & b);
      if (!Iterables.any(
          compositeKeys,
          wider ->
              wider.classes.intersects(key)
                  && Long.bitCount(wider.joint.members() & members) >= 2)) {
        compositeKeys.add(new CompositeKey(key, jointSelectivity(key, members)));
      }
    }
  }

  private KeySelectivity jointSelectivity(BitSet key, long members) {
    List<Column> all =
        key.stream().boxed().flatMap(index -> block.equalColumns().get(index).stream()).toList();
    List<KeySelectivity.Part> parts = new ArrayList<>();
    for (long rest = members; rest != 0; rest &= rest - 1) {
      int member = Long.numberOfTrailingZeros(rest);
      List<Column> columns = keepIf(all, column -> block.ownerOf(column) == member);
      List<ColumnEstimate> own = mapAll(columns, product::column);
      double domain = KeySelectivity.jointDomain(own, mapAll(own, ColumnEstimate::domain));
      double most = own.get(0).origin().referencedRows(columns);
      double present = own.stream().mapToDouble(ColumnEstimate::present).reduce(1, (a, b) -> a * b);
      parts.add(new KeySelectivity.Part(member, Math.min(domain, most), present));
    }
    return new KeySelectivity(parts);
  }

  private void attach(int member, Join join) {
    Matches.Found found =
        new Matches(block, member, product, overlaps, guess, assumptions)
            .on(Junction.and(join.condition(), join.test()));
    double matches = found.mean();
    double matched = found.any();
    matchedFractions[member] = matched;
    factors[member] =
        switch (join.kind()) {
          case INNER -> matches;
          case LEFT -> matches + 1 - matched;
          case FULL -> matches + 1 - matched + Math.max(0, ownRows[member] / ownRows[0] - matches);
          case SINGLE, MARK -> 1;
          case SEMI -> matched;
          case ANTI, NULL_AWARE_ANTI -> Math.max(1 - matched, LEAST_UNMATCHED);
        };
  }

  @Override
  public double rows(long members) {
    long first = Long.lowestOneBit(members);
    boolean hasFree = (members & block.free()) != 0;
    // 64 large tables would overflow a plain product before its selectivities bring it back.
    ScaledProduct rows = new ScaledProduct();
    for (long rest = members; rest != 0; rest &= rest - 1) {
      int member = Long.numberOfTrailingZeros(rest);
      rows.multiply(!hasFree && rest == members ? ownRows[member] : factors[member]);
    }
    if (members != first && hasFree) {
      for (FanOuts sampled : fanOuts) {
        rows.multiply(sampled.correction(members));
      }
      for (EqualColumns equal : classes) {
        rows.multiply(equal.among(members));
      }
      for (int i = 0; i < compositeKeys.size(); i++) {
        rows.multiply(correction(compositeKeys.get(i), members));
      }
      for (int i = 0; i < predicateMembers.length; i++) {
        if ((predicateMembers[i] & ~members) == 0) {
          rows.multiply(predicateFractions[i]);
        }
      }
    }
    return RelationEstimate.bounded(rows.value());
  }

  private double correction(CompositeKey key, long members) {
    long sharing = members & key.joint.members();
    double factor = key.joint.among(sharing);
    for (int index = key.classes.nextSetBit(0);
        index >= 0;
        index = key.classes.nextSetBit(index + 1)) {
      factor /= classes[index].among(sharing);
    }
    return factor > 1 && Double.isFinite(factor) ? factor : 1;
  }

  @Override
  public RelationEstimate whole() {
    double rows = rows(block.all());
    double[] surviving = survivingFractions(rows);
    Map<Column, ColumnEstimate> columns = new HashMap<>();
    for (int i = 0; i < ownRows.length; i++) {
      JoinBlock.Member member = block.members().get(i);
      Join attachment = member.attachment();

      for (Column column : member.node().columns()) {
        ColumnEstimate kept = member.estimate().column(column).sampled(ownRows[i], surviving[i]);
        columns.put(column, padded(kept, i));
      }
      if (attachment != null && attachment.mark() != null) {
        columns.put(attachment.mark(), ColumnEstimate.unknown(Type.BOOLEAN, 2));
      }
    }
    for (List<Column> equal : block.equalColumns()) {
      double fewest = Double.POSITIVE_INFINITY;
      ColumnEstimate narrowest = product.column(equal.get(0));
      for (Column column : equal) {
        ColumnEstimate kept = requireNonNull(columns.get(column));
        fewest = Math.min(fewest, kept.distinct());
        narrowest = kept.domain() < narrowest.domain() ? kept : narrowest;
      }
      for (Column column : equal) {
        columns.put(
            column,
            requireNonNull(columns.get(column))
                .withDistinct(fewest)
                .withValues(narrowest.domain(), narrowest.distribution().derived())
                .withNullFraction(0));
      }
    }
    return new RelationEstimate(rows, columns, product.isGuess());
  }

  /** The fraction of each member's rows that appear in the result, once or more. */
  private double[] survivingFractions(double rows) {
    double[] surviving = new double[ownRows.length];
    Arrays.setAll(surviving, member -> rows / ownRows[member]);
    for (List<Column> equal : block.equalColumns()) {
      double fewest = Double.POSITIVE_INFINITY;
      for (Column column : equal) {
        fewest = Math.min(fewest, product.column(column).distinct());
      }
      for (Column column : equal) {
        int member = block.ownerOf(column);
        surviving[member] = Math.min(surviving[member], fewest / product.column(column).distinct());
      }
    }
    return surviving;
  }

  /** A product that keeps its exponent apart. It does not escape, so it is never allocated. */
  private static final class ScaledProduct {
    private static final int STEP = 256;

    private double fraction = 1;
    private int exponent;

    void multiply(double factor) {
      fraction *= factor;
      if (fraction > 0x1p256) {
        fraction *= 0x1p-256;
        exponent += STEP;
      }
      while (fraction < 1 && fraction > 0 && exponent > 0) {
        fraction *= 0x1p256;
        exponent -= STEP;
      }
    }

    double value() {
      return exponent == 0 ? fraction : Math.scalb(fraction, exponent);
    }
  }
}
