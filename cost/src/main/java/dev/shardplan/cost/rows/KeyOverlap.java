package dev.shardplan.cost.rows;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Doubles;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cost.rows.guesses.Guess;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The chance that one value drawn from each of several columns is the same value.
 *
 * <p>The values are cut into cells: one for each value that any column lists as common, and one
 * between each two neighbouring bounds of any histogram. Within a cell values are equally frequent,
 * and the column with the fewest finds all of its own in the others. So skew that the columns share
 * raises the chance, and ranges that overlap only in part lower it.
 */
final class KeyOverlap {
  /**
   * Statistics may be stale, so columns that seem to share nothing meet this share as often as even
   * ones.
   */
  private static final double LEAST_OVERLAP = 0.001;

  /** A bare range that is emptier than this may be stretched by an outlier, and is ignored. */
  private static final double LEAST_DENSITY = 0.01;

  /** One column. */
  record Side(ValueDistribution distribution, double domain, boolean mayBeSkewed) {}

  /** Keeps the overlaps of stored columns, which no query changes. */
  static final class Cache {
    private static final int MOST_ENTRIES = 4096;

    private final Map<List<Side>, KeyOverlap> known = new ConcurrentHashMap<>();
    private final Guess guess;

    Cache(Guess guess) {
      this.guess = guess;
    }

    KeyOverlap of(List<Side> sides) {
      KeyOverlap overlap = known.get(sides);
      if (overlap == null) {
        overlap = new KeyOverlap(sides, guess);
        if (Iterables.all(sides, side -> side.distribution.storedName() != null)) {
          if (known.size() >= MOST_ENTRIES) {
            known.clear();
          }
          known.put(sides, overlap);
        }
      }
      return overlap;
    }
  }

  private final List<Side> sides;
  private final Guess guess;

  /** By side and cell: the number of values, and the fraction of the rows that hold each. */
  private final double[][] values;

  private final double[][] frequencies;

  /** How many of the first cells hold one common value each. */
  private final int commonCells;

  private final SubsetMemo chances;

  private KeyOverlap(List<Side> sides, Guess guess) {
    this.guess = guess;
    this.sides = sides;
    Set<Object> common = new TreeSet<>(Values.ORDER);
    sides.forEach(side -> common.addAll(side.distribution.common()));
    double[] cuts = cuts(sides);
    int cells = common.size() + Math.max(1, cuts.length - 1);
    values = new double[sides.size()][cells];
    frequencies = new double[sides.size()][cells];
    for (int side = 0; side < sides.size(); side++) {
      fillRest(side, common.size(), cuts, fillCommon(side, common));
    }
    commonCells = common.size();
    chances = new SubsetMemo((1L << sides.size()) - 1, this::compute);
  }

  /** The chance for some of the sides, as bits. */
  double chance(int subset) {
    return chances.get(subset);
  }

  /** All sides' bounds in order, or none unless each side's rest can be placed. */
  private static double[] cuts(List<Side> sides) {
    double[] all = {};
    for (Side side : sides) {
      if (side.distribution.rest() > 0) {
        double[] own = positions(side);
        if (own.length == 0) {
          return own;
        }
        all = Doubles.concat(all, own);
      }
    }
    Arrays.sort(all);
    return all;
  }

  /** Where a side's bounds lie. An integer or a date reaches up to the next one. */
  private static double[] positions(Side side) {
    List<Object> bounds = side.distribution.bounds();
    if (bounds.isEmpty()
        || !NumberLine.isMeasurable(bounds.get(0))
        || !NumberLine.isMeasurable(bounds.get(bounds.size() - 1))) {
      return new double[0];
    }
    double[] positions = new double[bounds.size()];
    Arrays.setAll(positions, i -> NumberLine.position(bounds.get(i)));
    int last = positions.length - 1;
    boolean isDiscrete = NumberLine.isDiscrete(bounds.get(0));
    positions[last] += isDiscrete ? 1 : 0;
    double length = positions[last] - positions[0];
    return length > 0 && (last > 1 || !isDiscrete || side.domain >= LEAST_DENSITY * length)
        ? positions
        : new double[0];
  }

  /** Fills the cells of single values, and gives the number of the side's values that are left. */
  private double fillCommon(int side, Set<Object> common) {
    ValueDistribution distribution = sides.get(side).distribution;
    double restValues = distribution.restValues(sides.get(side).domain);
    List<Integer> unlisted = new ArrayList<>();
    int cell = 0;
    for (Object value : common) {
      int index = distribution.indexOf(value);
      if (index >= 0) {
        values[side][cell] = 1;
        frequencies[side][cell] = distribution.fractionOfCommon(index);
      } else if (distribution.isInRange(value)) {
        unlisted.add(cell);
      }
      cell++;
    }
    for (int other : unlisted) {
      values[side][other] = Math.min(1, restValues / unlisted.size());
      frequencies[side][other] = distribution.rest() / restValues;
    }
    return Math.max(0, restValues - unlisted.size());
  }

  private void fillRest(int side, int firstCell, double[] cuts, double valuesLeft) {
    ValueDistribution distribution = sides.get(side).distribution;
    double frequency = distribution.rest() / distribution.restValues(sides.get(side).domain);
    if (cuts.length == 0 || frequency == 0) {
      values[side][firstCell] = valuesLeft;
      frequencies[side][firstCell] = frequency;
      return;
    }
    double[] own = positions(sides.get(side));
    boolean isDiscrete = NumberLine.isDiscrete(distribution.bounds().get(0));
    int bound = 0;
    double below = 0;
    for (int cut = 1; cut < cuts.length; cut++) {
      double length = cuts[cut] - cuts[cut - 1];
      while (bound < own.length && own[bound] < cuts[cut]) {
        bound++;
      }
      double upTo =
          bound == 0
              ? 0
              : bound == own.length || cuts[cut] >= own[own.length - 1]
                  ? 1
                  : distribution.restBelow(bound - 1)
                      + (distribution.restBelow(bound) - distribution.restBelow(bound - 1))
                          * (cuts[cut] - own[bound - 1])
                          / (own[bound] - own[bound - 1]);
      double expected = valuesLeft * (upTo - below);
      if (expected > 0 && length > 0) {
        // Where more rows crowd into a cell than it has room for values, each value is more
        // frequent.
        double fitting = isDiscrete ? Math.min(expected, length) : expected;
        values[side][firstCell + cut - 1] = fitting;
        frequencies[side][firstCell + cut - 1] = frequency * expected / fitting;
      }
      below = upTo;
    }
  }

  private int skewedSides(long subset) {
    int skewed = 0;
    for (long rest = subset; rest != 0; rest &= rest - 1) {
      skewed += sides.get(Long.numberOfTrailingZeros(rest)).mayBeSkewed ? 1 : 0;
    }
    return skewed;
  }

  private double compute(long subset) {
    double chance = 0;
    double skew = guess.ofUnlistedValues(skewedSides(subset));
    for (int cell = 0; cell < values[0].length; cell++) {
      double fewest = Double.POSITIVE_INFINITY;
      double product = 1;
      for (long rest = subset; rest != 0; rest &= rest - 1) {
        int side = Long.numberOfTrailingZeros(rest);
        fewest = values[side][cell] < fewest ? values[side][cell] : fewest;
        product *= frequencies[side][cell];
      }
      chance += fewest * product * (cell < commonCells ? 1 : skew);
    }
    double smallest = Double.POSITIVE_INFINITY;
    double even = 1;
    for (long rest = subset; rest != 0; rest &= rest - 1) {
      double domain = sides.get(Long.numberOfTrailingZeros(rest)).domain;
      smallest = Math.min(smallest, domain);
      even /= domain;
    }
    return Math.min(1, Math.max(chance, LEAST_OVERLAP * even * smallest));
  }
}
