package dev.shardplan.algebra.type;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hasher;
import com.google.common.primitives.UnsignedLong;
import java.util.HexFormat;
import java.util.OptionalDouble;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** UUIDs, in the order of their bytes. Java's own order takes those as signed. */
final class UuidOperators extends TypeOperators {
  static final TypeOperators INSTANCE = new UuidOperators();

  private static final String DIGITS = "\\p{XDigit}{4}(?:-?\\p{XDigit}{4}){7}";
  private static final Pattern FORM = Pattern.compile(DIGITS + "|\\{" + DIGITS + "}");
  private static final CharMatcher PUNCTUATION = CharMatcher.anyOf("{-}");

  private UuidOperators() {
    super(UUID.class, 16);
  }

  @Override
  int compare(Object left, Object right) {
    UUID a = (UUID) left;
    UUID b = (UUID) right;
    int high = Long.compareUnsigned(a.getMostSignificantBits(), b.getMostSignificantBits());
    return high != 0
        ? high
        : Long.compareUnsigned(a.getLeastSignificantBits(), b.getLeastSignificantBits());
  }

  @Override
  void hash(Object value, Hasher hasher) {
    hasher.putByte(RowHash.HASH_CODE).putInt(value.hashCode());
  }

  @Override
  Object fromText(String text, Type type) {
    if (!FORM.matcher(text).matches()) {
      throw new IllegalArgumentException();
    }
    String digits = PUNCTUATION.removeFrom(text);
    return new UUID(
        HexFormat.fromHexDigitsToLong(digits, 0, 16),
        HexFormat.fromHexDigitsToLong(digits, 16, 32));
  }

  @Override
  @Nullable Object fromJava(Object object, Type type) {
    return object instanceof String text ? type.fromText(text) : super.fromJava(object, type);
  }

  @Override
  OptionalDouble position(Object value) {
    return OptionalDouble.of(
        UnsignedLong.fromLongBits(((UUID) value).getMostSignificantBits()).doubleValue());
  }
}
