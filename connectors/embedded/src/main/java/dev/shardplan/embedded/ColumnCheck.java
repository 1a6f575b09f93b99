package dev.shardplan.embedded;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import org.jspecify.annotations.Nullable;

/** Admits a source's value to a column. Unlike a cast it never rounds or cuts. */
record ColumnCheck(String name, Type type, boolean nullable) {

  /** The value in the class that the column's type names. */
  @Nullable Object admit(@Nullable Object value, String place) {
    if (value == null) {
      if (!nullable) {
        throw new InvalidDataException("column " + name + " is not nullable, but holds NULL")
            .at(place);
      }
      return null;
    }
    try {
      return type.fromJava(value);
    } catch (EvaluationException e) {
      throw new InvalidDataException(
              Values.describe(value)
                  + " does not fit column "
                  + name
                  + " of type "
                  + type
                  + (hasNanoseconds(value) ? ", which holds microseconds" : ""))
          .at(place);
    }
  }

  private static boolean hasNanoseconds(Object value) {
    return value instanceof Temporal time
        && time.isSupported(ChronoField.NANO_OF_SECOND)
        && time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
  }
}
