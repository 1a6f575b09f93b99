package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import dev.shardplan.algebra.Names;
import java.util.OptionalDouble;

/** Booleans, FALSE first. */
final class BooleanOperators extends TypeOperators {
  static final TypeOperators INSTANCE = new BooleanOperators();

  private BooleanOperators() {
    super(Boolean.class, 1);
  }

  @Override
  int compare(Object left, Object right) {
    return Boolean.compare((Boolean) left, (Boolean) right);
  }

  @Override
  void hash(Object value, Hasher hasher) {
    hasher.putByte(RowHash.BOOLEAN).putBoolean((Boolean) value);
  }

  @Override
  Object fromText(String text, Type type) {
    return switch (Names.fold(text.strip())) {
      case "true", "t", "yes", "y", "on", "1" -> true;
      case "false", "f", "no", "n", "off", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  @Override
  OptionalDouble position(Object value) {
    return OptionalDouble.of((Boolean) value ? 1 : 0);
  }
}
