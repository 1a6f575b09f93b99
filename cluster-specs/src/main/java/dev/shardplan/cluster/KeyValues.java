package dev.shardplan.cluster;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings a shard key's values into one form, so that equal ones find the same shard. */
final class KeyValues {
  private KeyValues() {}

  /** The key with Java's other whole numbers in the classes of our own types. */
  static List<? extends @Nullable Object> allWidened(List<? extends @Nullable Object> key) {
    List<@Nullable Object> changed = null;
    for (int i = 0; i < key.size(); i++) {
      Object value = key.get(i);
      Object wide = value == null ? null : widened(value);
      if (wide != value) {
        changed = changed == null ? new ArrayList<>(key) : changed;
        changed.set(i, wide);
      }
    }
    return changed == null ? key : changed;
  }

  static Object widened(Object value) {
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    }
    return value instanceof BigInteger whole ? new BigDecimal(whole) : value;
  }

  /** A finite real or double as the decimal that equals it, and not the one that prints as it. */
  static Object exact(Object value) {
    return (value instanceof Double || value instanceof Float)
            && Double.isFinite(((Number) value).doubleValue())
        ? new BigDecimal(((Number) value).doubleValue())
        : value;
  }

  /**
   * The values of the types that equal the key's.
   *
   * @throws EvaluationException if a type has no such value
   */
  static @Nullable Object[] as(List<Type> types, List<? extends @Nullable Object> key) {
    @Nullable Object[] values = new Object[key.size()];
    for (int i = 0; i < values.length; i++) {
      Object value = key.get(i);
      values[i] = value == null ? null : types.get(i).fromJava(exact(value));
    }
    return values;
  }
}
