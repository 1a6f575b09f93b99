package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Text that SQL compares without regard to case. It keeps the case that it was written in. */
public record Citext(String text) {
  /** The text in lower case, by which it compares. */
  public String folded() {
    StringBuilder folded = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
      folded.appendCodePoint(Character.toLowerCase(text.codePointAt(i)));
    }
    return folded.toString();
  }

  @Override
  public String toString() {
    return text;
  }

  /** Those of text, on the folded form. */
  static final class Operators extends TypeOperators {
    static final TypeOperators INSTANCE = new Operators();

    private Operators() {
      super(Citext.class, 0);
    }

    @Override
    int compare(Object left, Object right) {
      return TextOperators.INSTANCE.compare(key(left), key(right));
    }

    @Override
    Object key(Object value) {
      return ((Citext) value).folded();
    }

    @Override
    void hash(Object value, Hasher hasher) {
      TextOperators.INSTANCE.hash(key(value), hasher);
    }

    @Override
    boolean equalValuesAreSame(Type type) {
      return false;
    }

    @Override
    Object fromText(String text, Type type) {
      return new Citext(text);
    }

    @Override
    @Nullable Object fromJava(Object object, Type type) {
      return object instanceof String text ? new Citext(text) : super.fromJava(object, type);
    }

    @Override
    long bytes(Object value, Type type) {
      return TextOperators.INSTANCE.bytes(value.toString(), type);
    }

    @Override
    OptionalDouble position(Object value) {
      return TextOperators.INSTANCE.position(key(value));
    }

    @Override
    double share(Object low, Object value, Object high) {
      return TextOperators.INSTANCE.share(key(low), key(value), key(high));
    }
  }
}
