package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import java.util.OptionalDouble;

/** Intervals, by their length when a month has 30 days. */
final class IntervalOperators extends TypeOperators {
  static final TypeOperators INSTANCE = new IntervalOperators();

  private IntervalOperators() {
    super(Interval.class, 16);
  }

  @Override
  int compare(Object left, Object right) {
    return ((Interval) left).compareTo((Interval) right);
  }

  @Override
  Object key(Object value) {
    return ((Interval) value).totalMicros();
  }

  @Override
  void hash(Object value, Hasher hasher) {
    hasher.putByte(RowHash.DURATION).putLong(((Interval) value).totalMicros().longValue());
  }

  @Override
  boolean equalValuesAreSame(Type type) {
    return false;
  }

  @Override
  Object fromText(String text, Type type) {
    return Interval.parse(text);
  }

  @Override
  OptionalDouble position(Object value) {
    return OptionalDouble.of(((Interval) value).totalMicros().doubleValue());
  }
}
