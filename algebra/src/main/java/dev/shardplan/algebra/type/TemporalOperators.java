package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Dates, times of day, timestamps and instants: counts of days or microseconds. */
abstract class TemporalOperators<T extends Comparable<? super T>> extends TypeOperators {
  static final TypeOperators DATE = new Dates();
  static final TypeOperators TIME = new Times();
  static final TypeOperators TIMESTAMP = new Timestamps();
  static final TypeOperators TIMESTAMPTZ = new Instants();

  static final int NANOS_PER_MICRO = 1000;

  private final Class<T> valueClass;
  private final byte hashTag;

  private TemporalOperators(Class<T> valueClass, int fixedBytes, byte hashTag) {
    super(valueClass, fixedBytes);
    this.valueClass = valueClass;
    this.hashTag = hashTag;
  }

  /** Whole days for a date, and else whole seconds, since 1970 or since midnight. */
  abstract long units(T value);

  abstract T ofUnits(long units);

  abstract int nanos(T value);

  /** The object in the value class, if it is of a class that says the same. */
  Object converted(Object object) {
    return object;
  }

  @Override
  int compare(Object left, Object right) {
    return valueClass.cast(left).compareTo(valueClass.cast(right));
  }

  @Override
  void hash(Object value, Hasher hasher) {
    T time = valueClass.cast(value);
    long perUnit = hashTag == RowHash.DATE ? 1 : Interval.MICROS_PER_SECOND;
    hasher.putByte(hashTag).putLong(units(time) * perUnit + nanos(time) / NANOS_PER_MICRO);
  }

  @Override
  @Nullable Object fromJava(Object object, Type type) {
    Object value = converted(object);
    return valueClass.isInstance(value) && !Values.hasNanoseconds(value) ? value : null;
  }

  @Override
  OptionalDouble position(Object value) {
    return OptionalDouble.of((double) units(valueClass.cast(value)));
  }

  @Override
  Object valueAt(double position, Object like) {
    return ofUnits(Math.round(position));
  }

  @Override
  NumberLine.Spacing spacing(Object value) {
    return hashTag == RowHash.DATE ? NumberLine.Spacing.DISCRETE : NumberLine.Spacing.CONTINUOUS;
  }

  private static final class Dates extends TemporalOperators<LocalDate> {
    Dates() {
      super(LocalDate.class, Integer.BYTES, RowHash.DATE);
    }

    @Override
    long units(LocalDate value) {
      return value.toEpochDay();
    }

    @Override
    LocalDate ofUnits(long units) {
      return LocalDate.ofEpochDay(units);
    }

    @Override
    int nanos(LocalDate value) {
      return 0;
    }

    @Override
    String toText(Object value, Type type) {
      return DateTimeText.print((LocalDate) value);
    }

    @Override
    Object fromText(String text, Type type) {
      return DateTimeText.parseTimestamp(text).toLocalDate();
    }
  }

  private static final class Times extends TemporalOperators<LocalTime> {
    Times() {
      super(LocalTime.class, Long.BYTES, RowHash.DURATION);
    }

    @Override
    long units(LocalTime value) {
      return value.toSecondOfDay();
    }

    @Override
    LocalTime ofUnits(long units) {
      return LocalTime.ofSecondOfDay(units);
    }

    @Override
    int nanos(LocalTime value) {
      return value.get(ChronoField.NANO_OF_SECOND);
    }

    @Override
    String toText(Object value, Type type) {
      return DateTimeText.print((LocalTime) value);
    }

    @Override
    Object fromText(String text, Type type) {
      return DateTimeText.parseTime(text);
    }
  }

  private static final class Timestamps extends TemporalOperators<LocalDateTime> {
    Timestamps() {
      super(LocalDateTime.class, Long.BYTES, RowHash.TIMESTAMP);
    }

    @Override
    long units(LocalDateTime value) {
      return value.toEpochSecond(ZoneOffset.UTC);
    }

    @Override
    LocalDateTime ofUnits(long units) {
      return LocalDateTime.ofEpochSecond(units, 0, ZoneOffset.UTC);
    }

    @Override
    int nanos(LocalDateTime value) {
      return value.get(ChronoField.NANO_OF_SECOND);
    }

    @Override
    Object converted(Object object) {
      return object instanceof LocalDate date ? date.atStartOfDay() : object;
    }

    @Override
    String toText(Object value, Type type) {
      return DateTimeText.print((LocalDateTime) value);
    }

    @Override
    Object fromText(String text, Type type) {
      return DateTimeText.parseTimestamp(text);
    }
  }

  private static final class Instants extends TemporalOperators<Instant> {
    Instants() {
      super(Instant.class, Long.BYTES, RowHash.TIMESTAMP);
    }

    @Override
    long units(Instant value) {
      return value.getEpochSecond();
    }

    @Override
    Instant ofUnits(long units) {
      return Instant.ofEpochSecond(units);
    }

    @Override
    int nanos(Instant value) {
      return value.get(ChronoField.NANO_OF_SECOND);
    }

    @Override
    Object converted(Object object) {
      if (object instanceof OffsetDateTime time) {
        return time.toInstant();
      }
      return object instanceof ZonedDateTime time ? time.toInstant() : object;
    }

    @Override
    String toText(Object value, Type type) {
      return DateTimeText.print((Instant) value, type.zone());
    }

    @Override
    Object fromText(String text, Type type) {
      return DateTimeText.parseInstant(text, type.zone());
    }
  }
}
