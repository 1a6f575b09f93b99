package dev.shardplan.algebra.type;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.hash.Hasher;
import java.nio.charset.StandardCharsets;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Text, in the order of its code points. */
final class TextOperators extends TypeOperators {
  static final TypeOperators INSTANCE = new TextOperators();

  private static final int LEADING_CHARACTERS = 6;
  private static final double RADIX = 128;

  private TextOperators() {
    super(String.class, 0);
  }

  @Override
  int compare(Object left, Object right) {
    String a = (String) left;
    String b = (String) right;
    int shared = Math.min(a.length(), b.length());
    for (int i = 0; i < shared; i++) {
      if (a.charAt(i) != b.charAt(i)) {
        return a.codePointAt(i) - b.codePointAt(i);
      }
    }
    return a.length() - b.length();
  }

  @Override
  boolean equal(Object left, Object right) {
    return left.equals(right);
  }

  @Override
  void hash(Object value, Hasher hasher) {
    byte[] bytes = ((String) value).getBytes(StandardCharsets.UTF_8);
    hasher.putByte(RowHash.TEXT).putInt(bytes.length).putBytes(bytes);
  }

  @Override
  Object fromText(String text, Type type) {
    return unpadded(text, type);
  }

  static String unpadded(String text, Type type) {
    return type.kind() == Type.Kind.CHAR ? CharMatcher.is(' ').trimTrailingFrom(text) : text;
  }

  @Override
  @Nullable Object fromJava(Object object, Type type) {
    return object instanceof String text && fits(text, type.precision()) ? text : null;
  }

  static boolean fits(String text, int length) {
    return length == 0
        || text.length() <= length
        || text.codePointCount(0, text.length()) <= length;
  }

  /** Guava's count refuses half a surrogate pair, and counting must never end a query. */
  @Override
  long bytes(Object value, Type type) {
    String text = (String) value;
    long bytes = text.length();
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      if (unit >= 0x80) {
        bytes += unit < 0x800 || Character.isSurrogate(unit) ? 1 : 2;
      }
    }
    return bytes;
  }

  @Override
  OptionalDouble position(Object value) {
    return OptionalDouble.of(positionFrom((String) value, 0));
  }

  @Override
  double share(Object low, Object value, Object high) {
    int skipped = Strings.commonPrefix((String) low, (String) high).length();
    double start = positionFrom((String) low, skipped);
    return (positionFrom((String) value, skipped) - start)
        / (positionFrom((String) high, skipped) - start);
  }

  private static double positionFrom(String text, int from) {
    double position = 0;
    for (int i = from; i < from + LEADING_CHARACTERS; i++) {
      position = position * RADIX + (i < text.length() ? Math.min(text.charAt(i), RADIX - 1) : 0);
    }
    return position;
  }
}
