package dev.shardplan.embedded;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.type.JavaClasses;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import org.jspecify.annotations.Nullable;

/**
 * Admits a source's value to a column. Unlike a cast it never rounds or cuts.
 *
 * @param isCallers whether the values are the caller's own objects
 */
record ColumnCheck(String name, Type type, boolean nullable, boolean isCallers) {

  ColumnCheck(String name, Type type, boolean nullable) {
    this(name, type, nullable, false);
  }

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
      return isCallers ? JavaClasses.valueOf(value, type) : type.fromJava(value);
    } catch (EvaluationException e) {
      throw new InvalidDataException(
              Values.describe(value)
                  + " does not fit column "
                  + name
                  + " of type "
                  + type
                  + Values.reasonNotToFit(value))
          .at(place);
    }
  }
}
