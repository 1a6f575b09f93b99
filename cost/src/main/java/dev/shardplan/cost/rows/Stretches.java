package dev.shardplan.cost.rows;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.NumberLine;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A distribution on the number line, as stretches that each hold some of the rows evenly. */
final class Stretches {
  /** A common value is one of no length. */
  private record Stretch(double from, double to, double fraction) {}

  private final List<Stretch> stretches;

  private Stretches(List<Stretch> stretches) {
    this.stretches = stretches;
  }

  /** Null unless all the values can be placed. A whole number reaches halfway to its neighbours. */
  static @Nullable Stretches of(ValueDistribution values) {
    List<Object> bounds = values.bounds();
    if ((bounds.isEmpty() && values.rest() > 0.5)
        || !Iterables.all(Iterables.concat(bounds, values.common()), Stretches::hasPlace)) {
      return null;
    }
    List<Stretch> stretches = new ArrayList<>();
    double placed = bounds.isEmpty() ? 1 - values.rest() : 1;
    for (int i = 0; i < values.common().size(); i++) {
      double place = NumberLine.position(values.common().get(i));
      stretches.add(new Stretch(place, place, values.fractionOfCommon(i) / placed));
    }
    for (int i = 1; i < bounds.size(); i++) {
      double margin = NumberLine.isDiscrete(bounds.get(i)) ? 0.5 : 0;
      stretches.add(
          new Stretch(
              NumberLine.position(bounds.get(i - 1)) + (i == 1 ? -margin : margin),
              NumberLine.position(bounds.get(i)) + margin,
              values.rest() * (values.restBelow(i) - values.restBelow(i - 1))));
    }
    return new Stretches(stretches);
  }

  private static boolean hasPlace(Object value) {
    return NumberLine.isMeasurable(value) || value instanceof Interval;
  }

  double mean() {
    return stretches.stream().mapToDouble(own -> own.fraction * (own.from + own.to) / 2).sum();
  }

  double length() {
    return stretches.stream().mapToDouble(Stretch::to).max().orElse(0)
        - stretches.stream().mapToDouble(Stretch::from).min().orElse(0);
  }

  /** The chance that one of these values is below {@code slope * other + offset}. */
  double chanceBelow(Stretches others, double slope, double offset, boolean inclusive) {
    double chance = 0;
    for (Stretch other : others.stretches) {
      double from = slope * other.from + offset;
      double to = slope * other.to + offset;
      for (Stretch own : stretches) {
        chance += own.fraction * other.fraction * chanceBelow(own, from, to, inclusive);
      }
    }
    return chance;
  }

  private static double chanceBelow(Stretch own, double from, double to, boolean inclusive) {
    if (own.to <= from || to <= own.from) {
      return own.from < to || (own.to <= from && inclusive) ? 1 : 0;
    }
    if (from == to) {
      return (from - own.from) / (own.to - own.from);
    }
    double low = Math.max(own.from, from);
    double high = Math.min(own.to, to);
    double beside =
        high > low
            ? (high - low) * ((low - own.from) + (high - own.from)) / 2 / (own.to - own.from)
            : 0;
    return (beside + (to - high)) / (to - from);
  }
}
