package dev.shardplan.embedded;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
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
              Values.describe(value) + " does not fit column " + name + " of type " + type)
          .at(place);
    }
  }
}
