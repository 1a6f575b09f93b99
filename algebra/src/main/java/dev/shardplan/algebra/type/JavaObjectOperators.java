package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import dev.shardplan.algebra.EvaluationException;

/** Objects of no SQL type. They have their own {@code equals}, and no order. */
final class JavaObjectOperators extends TypeOperators {
  static final TypeOperators INSTANCE = new JavaObjectOperators();

  private JavaObjectOperators() {
    super(Object.class, 16);
  }

  @Override
  int compare(Object left, Object right) {
    throw new EvaluationException("opaque values have no order");
  }

  @Override
  Object key(Object value) {
    if (value instanceof OpaqueValue foreign) {
      throw new EvaluationException(
          "values of the type " + foreign.typeName() + " can be carried, but not compared");
    }
    return value;
  }

  @Override
  void hash(Object value, Hasher hasher) {
    hasher.putByte(RowHash.HASH_CODE).putInt(key(value).hashCode());
  }

  @Override
  Object fromText(String text, Type type) {
    return text;
  }
}
