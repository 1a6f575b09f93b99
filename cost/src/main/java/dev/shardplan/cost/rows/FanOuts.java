package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one member's sample says of its joins. Each sampled row knows how many rows of other tables
 * hold its key, so the sample shows whether the rows that a filter keeps have more matches than
 * most, and whether rows with many matches on one key have many on another.
 */
final class FanOuts {
  /** The whole table's mean counts as this many kept rows, so that no estimate falls to nothing. */
  private static final double PRIOR_ROWS = 0.25;

  /** Of popularity, each with four times the matches of the one before. */
  private static final int LEVELS = 12;

  /** Samples are too small to show that two filters exclude each other. */
  private static final double LEAST_OVERLAP = 0.1;

  /** Another member, and how many of its rows match each sampled row. */
  private static final class Link {
    final long member;
    final double[] counts;
    final double rows;

    Link(long member, double[] counts, double rows) {
      this.member = member;
      this.counts = counts;
      this.rows = rows;
    }
  }

  /** The links of the member's column in one class of equal columns. */
  final class Links {
    private final int equalColumns;
    private final Column own;
    private final List<Link> links = new ArrayList<>();
    private long linked;

    /** Members without a link whose column is a key, and so matches each row once. */
    private final Map<Long, Double> keyRows = new LinkedHashMap<>();

    private Links(int equalColumns, Column own) {
      this.equalColumns = equalColumns;
      this.own = own;
    }

    /**
     * Whether the member's filter leaves out some of the sample, and its matches in the set are
     * known.
     */
    boolean isFilteredIn(long set) {
      return (set & owner) != 0 && showsFilter(set);
    }

    double @Nullable [] countsIn(ColumnEstimate column) {
      return sample.matches(own, requireNonNull(column.distribution().storedName()));
    }

    /**
     * How the join of a set spreads over levels of its key's popularity, in shares that add up to
     * 1.
     *
     * @param counts for each sampled row, how popular its key is
     */
    double[] byPopularity(long set, double[] counts, boolean afterFilter) {
      int[] rows = afterFilter ? sample.rows : sample.index.allRows;
      double total =
          meanMatches(links, set, rows) * sample.index.weightOf(rows) + Double.MIN_NORMAL;
      double[] shares = new double[LEVELS];
      for (int i = 0; i < rows.length; i++) {
        shares[Math.min(LEVELS - 1, Math.getExponent(1 + counts[rows[i]]) / 2)] +=
            products[i] / total;
      }
      return shares;
    }

    long owner() {
      return owner;
    }

    /** Whether the sample shows how the member's filter bears on its matches in this set. */
    boolean showsFilter(long set) {
      return (set & linked) != 0
          && sample.rows.length > 0
          && sample.rows.length < sample.index.allRows.length;
    }

    /** The selectivity of the class before any filter, or 0 if this sample cannot tell. */
    double selectivity(long set) {
      if ((set & owner) == 0 || (set & linked) == 0) {
        return 0;
      }
      long unknown = set & ~owner & ~linked;
      double selectivity = 1;
      for (Map.Entry<Long, Double> key : keyRows.entrySet()) {
        selectivity /= (set & key.getKey()) != 0 ? key.getValue() : 1;
        unknown &= ~key.getKey();
      }
      for (Link link : links) {
        selectivity /= (set & link.member) != 0 ? link.rows : 1;
      }
      return unknown != 0 ? 0 : selectivity * meanMatches(links, set, sample.index.allRows);
    }
  }

  private final long owner;
  private final SampledRows sample;
  private final List<Links> classes = new ArrayList<>();
  private final List<Link> allLinks = new ArrayList<>();
  private final long linked;
  private final SubsetMemo corrections;

  /** Room to work in, with an item for each sampled row. */
  private final double[] products;

  private FanOuts(int member, SampledRows sample, JoinBlock block, RelationEstimate product) {
    this.owner = 1L << member;
    this.sample = sample;
    long all = 0;
    for (int i = 0; i < block.equalColumns().size(); i++) {
      List<Column> equal = block.equalColumns().get(i);
      // A filter on the key itself holds for all members, and would be counted once for each.
      if ((block.membersOf(equal) & owner) != 0
          && Iterables.all(
              equal, column -> product.column(column).distribution().storedName() != null)) {
        Links links = link(i, block, product);
        if (links.linked != 0
            && (all & links.linked) == 0
            && Long.bitCount(all | links.linked) <= SubsetMemo.MOST_MEMBERS) {
          classes.add(links);
          allLinks.addAll(links.links);
          all |= links.linked;
        }
      }
    }
    linked = all;
    products = new double[all == 0 ? 0 : sample.index.weights.length];
    corrections = new SubsetMemo(all, this::compute);
  }

  /** Those of the block's members whose samples know something of its joins. */
  static List<FanOuts> of(JoinBlock block, RelationEstimate product) {
    List<FanOuts> all = new ArrayList<>();
    for (int member = 0; member < block.members().size(); member++) {
      SampledRows sample = block.members().get(member).estimate().sample();
      if (sample != null) {
        all.add(new FanOuts(member, sample, block, product));
      }
    }
    all.removeIf(member -> member.linked == 0);
    return all;
  }

  /** The links that any of the members has in the class at this index. */
  static List<Links> inClass(List<FanOuts> members, int index) {
    List<Links> found = new ArrayList<>();
    members.forEach(
        member -> found.addAll(keepIf(member.classes, links -> links.equalColumns == index)));
    return found;
  }

  /**
   * What to multiply a join by for the overlap of its members' filters. If two filters both drop
   * the rows of popular keys, their corrections would count that loss twice. So the filters are
   * taken to be independent only among keys that are about equally popular.
   *
   * @param columns those of the class that are in the set
   */
  static double overlapOfFilters(List<Links> members, long set, List<ColumnEstimate> columns) {
    List<Links> filtered = keepIf(members, links -> links.isFilteredIn(set));
    Optional<ColumnEstimate> measure =
        filtered.size() < 2
            ? Optional.empty()
            : columns.stream()
                .filter(column -> Iterables.all(filtered, links -> links.countsIn(column) != null))
                .max(
                    Comparator.<ColumnEstimate>comparingDouble(
                            column -> column.distribution().greatestFraction())
                        .thenComparing(
                            column -> String.valueOf(column.distribution().storedName())));
    if (measure.isEmpty()) {
      return 1;
    }
    double[] shares = new double[LEVELS];
    double[] lifts = new double[LEVELS];
    Arrays.fill(lifts, 1);
    for (Links links : filtered) {
      double[] counts = requireNonNull(links.countsIn(measure.get()));
      double[] before = links.byPopularity(set, counts, false);
      double[] after = links.byPopularity(set, counts, true);
      for (int level = 0; level < LEVELS; level++) {
        shares[level] += before[level] / filtered.size();
        lifts[level] *= before[level] > 0 ? after[level] / before[level] : 1;
      }
    }
    return Math.max(
        LEAST_OVERLAP,
        IntStream.range(0, LEVELS).mapToDouble(level -> shares[level] * lifts[level]).sum());
  }

  private Links link(int index, JoinBlock block, RelationEstimate product) {
    List<Column> equal = block.equalColumns().get(index);
    Column own = equal.get(Long.bitCount(block.membersOf(equal) & (owner - 1)));
    Links links = new Links(index, own);
    for (Column column : keepIf(equal, other -> other != own)) {
      ColumnEstimate other = product.column(column);
      double[] counts = sample.matches(own, requireNonNull(other.distribution().storedName()));
      if (counts != null) {
        links.links.add(new Link(block.membersOf(column), counts, other.origin().rows()));
        links.linked |= block.membersOf(column);
      } else if (other.isKey()
          && other.domain() >= product.column(own).domain()
          && other.nullFraction() == 0) {
        links.keyRows.put(block.membersOf(column), other.origin().rows());
      }
    }
    return links;
  }

  /**
   * What to multiply the rows of a sub-join by, which otherwise take filters and keys as
   * independent.
   */
  double correction(long set) {
    return (set & owner) == 0 || (set & linked) == 0 ? 1 : corrections.get(set);
  }

  private double compute(long set) {
    int[] all = sample.index.allRows;
    double independent = 1;
    int joinedClasses = 0;
    for (Links links : classes) {
      if ((set & links.linked) != 0) {
        independent *= meanMatches(links.links, set, all);
        joinedClasses++;
      }
    }
    if (independent == 0) {
      return 1;
    }
    double unfiltered =
        joinedClasses == 1
            ? independent
            : Math.max(meanMatches(allLinks, set, all), independent / all.length);
    int kept = sample.rows.length;
    if (kept == 0 || kept == all.length) {
      return unfiltered / independent;
    }
    double prior = sample.index.isComplete ? PRIOR_ROWS / all.length : PRIOR_ROWS;
    return (kept * meanMatches(allLinks, set, sample.rows) + prior * unfiltered)
        / (kept + prior)
        / independent;
  }

  /** The mean, over some sampled rows, of the product of their matches in the set's members. */
  private double meanMatches(List<Link> links, long set, int[] rows) {
    double[] weights = sample.index.weights;
    for (int i = 0; i < rows.length; i++) {
      products[i] = weights[rows[i]];
    }
    for (int index = 0; index < links.size(); index++) {
      double[] counts = links.get(index).counts;
      if ((set & links.get(index).member) != 0) {
        for (int i = 0; i < rows.length; i++) {
          products[i] *= counts[rows[i]];
        }
      }
    }
    double sum = 0;
    for (int i = 0; i < rows.length; i++) {
      sum += products[i];
    }
    return sum
        / (rows.length == weights.length ? sample.index.totalWeight : sample.index.weightOf(rows));
  }
}
