package dev.shardplan.embedded;

import com.google.common.base.Ascii;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Admits a source's value to a column. Unlike a cast it never rounds, cuts or parses. */
record ColumnCheck(String name, Type type, boolean nullable) {
  private static final int LONGEST_SHOWN = 60;

  /** The value in the class that the column's type names. */
  @Nullable Object admit(@Nullable Object value, String place) {
    if (value == null) {
      if (!nullable) {
        throw new InvalidDataException("column " + name + " is not nullable, but holds NULL")
            .at(place);
      }
      return null;
    }
    Object admitted = convert(value);
    if (admitted == null) {
      throw new InvalidDataException(
              "the value \""
                  + Ascii.truncate(Values.toText(value), LONGEST_SHOWN, "...")
                  + "\" ("
                  + value.getClass().getSimpleName()
                  + ") does not fit column "
                  + name
                  + " of type "
                  + type)
          .at(place);
    }
    return admitted;
  }

  private @Nullable Object convert(Object value) {
    return switch (type.kind()) {
      case BOOLEAN -> value instanceof Boolean ? value : null;
      case SMALLINT, INTEGER, BIGINT, DECIMAL ->
          value instanceof Number number ? exactly(number) : null;
      case DOUBLE -> value instanceof Number number ? Casts.cast(number, type) : null;
      case CHAR, VARCHAR -> value instanceof String text && hasRoomFor(text) ? value : null;
      case DATE -> value instanceof LocalDate ? value : null;
      case TIMESTAMP ->
          value instanceof LocalDate
                  || (value instanceof LocalDateTime time
                      && time.truncatedTo(ChronoUnit.MICROS).equals(time))
              ? Casts.cast(value, type)
              : null;
      case INTERVAL -> value instanceof Interval ? value : null;
      case OPAQUE -> value;
      case NULL -> null;
    };
  }

  private boolean hasRoomFor(String text) {
    return type.precision() == 0
        || text.length() <= type.precision()
        || Casts.cast(text, type).equals(text);
  }

  private @Nullable Object exactly(Number given) {
    try {
      // Nearly every value is one of the first two, which spares it the cast.
      if (type.isInteger() && (given instanceof Long || given instanceof Integer)) {
        long whole = Casts.checkRange(given.longValue(), type);
        return given instanceof Long ? given : (Object) whole;
      }
      if (type.kind() == Type.Kind.DECIMAL
          && given instanceof BigDecimal decimal
          && decimal.scale() == type.scale()
          && decimal.precision() <= type.precision()) {
        return decimal;
      }
      if (!((given instanceof BigDecimal ? given : Literal.of(given).value())
          instanceof Number number)) {
        return null;
      }
      BigDecimal exact = Values.toDecimal(number);
      Object cast = Casts.cast(exact, type);
      return Values.equal(cast, exact) ? cast : null;
    } catch (EvaluationException outOfRange) {
      return null;
    }
  }
}
