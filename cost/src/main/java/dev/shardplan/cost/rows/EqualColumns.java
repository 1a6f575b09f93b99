package dev.shardplan.cost.rows;

import dev.shardplan.cost.rows.guesses.Guess;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;

/** The selectivity of one class of equal columns, for each set of the members that have one. */
final class EqualColumns {
  /** However its keys lie, a filter that keeps this much has at most twice its share of matches. */
  private static final double MILD_FILTER = 0.5;

  private final long members;
  private final List<ColumnEstimate> columns;
  private final Guess guess;
  private final LongToDoubleFunction selectivity;

  /** The members' samples that know their matches in this class. */
  private final List<FanOuts.Links> sampled;

  /** The columns are in the order of the members' bits. */
  EqualColumns(
      long members,
      List<ColumnEstimate> columns,
      List<FanOuts.Links> sampled,
      KeyOverlap.Cache overlaps,
      Guess guess,
      Consumer<String> assumptions) {
    this.members = members;
    this.columns = columns;
    this.sampled = sampled;
    this.guess = guess;
    List<Double> domains = Selectivity.keyDomains(columns, assumptions);
    if (columns.size() > SubsetMemo.MOST_MEMBERS) {
      List<KeySelectivity.Part> parts = new ArrayList<>();
      for (long rest = members; rest != 0; rest &= rest - 1) {
        parts.add(
            new KeySelectivity.Part(
                Long.numberOfTrailingZeros(rest),
                domains.get(parts.size()),
                columns.get(parts.size()).present()));
      }
      selectivity = new KeySelectivity(parts)::among;
    } else {
      List<KeyOverlap.Side> sides = new ArrayList<>(columns.size());
      for (int i = 0; i < columns.size(); i++) {
        sides.add(
            new KeyOverlap.Side(
                columns.get(i).distribution(), domains.get(i), columns.get(i).mayBeSkewed()));
      }
      KeyOverlap overlap = overlaps.of(sides);
      selectivity = new SubsetMemo(members, set -> compute(set, overlap))::get;
    }
  }

  long members() {
    return members;
  }

  double among(long set) {
    long present = set & members;
    return (present & (present - 1)) == 0 ? 1 : selectivity.applyAsDouble(present);
  }

  private double compute(long set, KeyOverlap overlap) {
    int subset = SubsetMemo.compress(set, members);
    double logarithms = 0;
    int witnesses = 0;
    for (int i = 0; i < sampled.size(); i++) {
      double seen = sampled.get(i).selectivity(set);
      logarithms += seen > 0 ? Math.log(seen) : 0;
      witnesses += seen > 0 ? 1 : 0;
    }
    if (witnesses > 0) {
      List<ColumnEstimate> present =
          IntStream.range(0, columns.size())
              .filter(i -> (subset >> i & 1) != 0)
              .mapToObj(columns::get)
              .toList();
      return Math.exp(logarithms / witnesses)
          * guessedLift(set)
          * FanOuts.overlapOfFilters(sampled, set, present);
    }
    double fraction = overlap.chance(subset);
    for (int rest = subset; rest != 0; rest &= rest - 1) {
      fraction *= columns.get(Integer.numberOfTrailingZeros(rest)).present();
    }
    return Math.min(1, fraction * guessedLift(set));
  }

  /** How many times likelier than by chance the keys that a filter keeps are guessed to match. */
  double guessedLift(long set) {
    int subset = SubsetMemo.compress(set, members);
    double lift = 1;
    for (int rest = subset; rest != 0; rest &= rest - 1) {
      int index = Integer.numberOfTrailingZeros(rest);
      ColumnEstimate key = columns.get(index);
      double kept = key.focus().fraction();
      if (kept < MILD_FILTER && key.isKey() && !isSeenInSample(index, set)) {
        lift =
            Math.max(lift, guess.ofFilteredKey(kept, narrowestShare(key, subset & ~(1 << index))));
      }
    }
    return lift;
  }

  private boolean isSeenInSample(int index, long set) {
    for (int i = 0; i < sampled.size(); i++) {
      if (sampled.get(i).showsFilter(set)
          && SubsetMemo.compress(sampled.get(i).owner(), members) == 1 << index) {
        return true;
      }
    }
    return false;
  }

  /** The least share of a key's values that lies within the range of one of the other columns. */
  private double narrowestShare(ColumnEstimate key, int others) {
    double share = 1;
    for (int rest = others; rest != 0 && !key.distribution().bounds().isEmpty(); rest &= rest - 1) {
      List<Object> bounds =
          columns.get(Integer.numberOfTrailingZeros(rest)).distribution().bounds();
      if (!bounds.isEmpty()) {
        share =
            Math.min(
                share,
                key.distribution()
                    .fractionIn(
                        new ValueRange(bounds.get(0), true, bounds.get(bounds.size() - 1), true),
                        key.domain()));
      }
    }
    return Math.max(share, 1 / key.domain());
  }
}
