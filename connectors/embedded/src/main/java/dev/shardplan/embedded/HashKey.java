package dev.shardplan.embedded;

import dev.shardplan.algebra.type.Values;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Stands for several values in a hash table, under SQL's equality with NULL equal to NULL. */
final class HashKey {
  private static final Object NULL = new Object();

  /** A list's multiplier of 31 makes pairs of small numbers collide in droves. */
  private static final int GOLDEN_RATIO = 0x9E3779B1;

  private final Object[] parts;
  private final int hash;

  private HashKey(@Nullable Object[] values) {
    parts = new Object[values.length];
    int mixed = 0;
    for (int i = 0; i < parts.length; i++) {
      parts[i] = ofOne(values[i]);
      mixed = mixed * GOLDEN_RATIO + parts[i].hashCode();
    }
    hash = mixed;
  }

  static Object of(@Nullable Object[] values) {
    return values.length == 1 ? ofOne(values[0]) : new HashKey(values);
  }

  static Object ofOne(@Nullable Object value) {
    return value == null ? NULL : Values.key(value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HashKey key && Arrays.equals(parts, key.parts);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
