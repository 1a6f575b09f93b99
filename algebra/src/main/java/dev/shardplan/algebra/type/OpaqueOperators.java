package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import dev.shardplan.algebra.EvaluationException;
import org.jspecify.annotations.Nullable;

/** A type that says nothing of its values. Each is treated as its own class says. */
final class OpaqueOperators extends TypeOperators {
  static final TypeOperators INSTANCE = new OpaqueOperators();

  private OpaqueOperators() {
    super(Object.class, 16);
  }

  @Override
  int compare(Object left, Object right) {
    return Values.compare(left, right);
  }

  /** Text may be another way to write a uuid, so to call the two unequal could be wrong. */
  @Override
  boolean equal(Object left, Object right) {
    if ((left instanceof String) != (right instanceof String)) {
      TypeOperators other = ofValue(left instanceof String ? right : left);
      if (other != JavaObjectOperators.INSTANCE && other != NumberOperators.INSTANCE) {
        throw new EvaluationException(
            "cannot compare an opaque "
                + (left instanceof String ? right : left).getClass().getSimpleName()
                + " with text; declare the column's type, or let analyze find it");
      }
    }
    return (left instanceof Number && right instanceof Number)
        ? Values.equal(left, right)
        : key(left).equals(key(right));
  }

  @Override
  Object key(Object value) {
    return Values.key(value);
  }

  @Override
  void hash(Object value, Hasher hasher) {
    ofValue(value).hash(value, hasher);
  }

  @Override
  boolean equalValuesAreSame(Type type) {
    return type.kind() == Type.Kind.NULL || type.states(Type.Foreign::equalValuesAreSame);
  }

  @Override
  String toText(Object value, Type type) {
    return ofValue(value).toText(value, Type.OPAQUE);
  }

  @Override
  Object fromText(String text, Type type) {
    return type.name().isEmpty() ? text : new OpaqueValue(type.name(), text);
  }

  @Override
  @Nullable Object fromJava(Object object, Type type) {
    return type.kind() == Type.Kind.NULL ? null : object;
  }

  @Override
  int fixedBytes(Type type) {
    return type.kind() == Type.Kind.NULL
        ? 1
        : type.foreignTraits().map(Type.Foreign::bytes).orElse(super.fixedBytes(type));
  }

  @Override
  long bytes(Object value, Type type) {
    boolean isText = value instanceof String || value instanceof OpaqueValue;
    return fixedBytes(type) + (isText ? Type.VARCHAR.bytes(value.toString()) : 0);
  }
}
