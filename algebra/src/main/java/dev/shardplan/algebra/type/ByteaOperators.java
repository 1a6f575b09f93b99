package dev.shardplan.algebra.type;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hasher;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Strings of unsigned bytes. */
final class ByteaOperators extends TypeOperators {
  static final TypeOperators INSTANCE = new ByteaOperators();

  private static final String HEX = "\\x";
  private static final Pattern ESCAPED =
      Pattern.compile("\\G(?:([^\\\\]+)|\\\\(?:\\\\|([0-3][0-7][0-7])))");
  private static final int LEADING_BYTES = 6;

  private ByteaOperators() {
    super(byte[].class, 0);
  }

  @Override
  int compare(Object left, Object right) {
    return Arrays.compareUnsigned((byte[]) left, (byte[]) right);
  }

  @Override
  Object key(Object value) {
    return ByteBuffer.wrap((byte[]) value);
  }

  @Override
  void hash(Object value, Hasher hasher) {
    hasher.putByte(RowHash.HASH_CODE).putInt(key(value).hashCode());
  }

  @Override
  String toText(Object value, Type type) {
    return HEX + HexFormat.of().formatHex((byte[]) value);
  }

  /** Reads hex digits after {@code \x}, or else UTF-8 with octal escapes. */
  @Override
  Object fromText(String text, Type type) {
    if (text.startsWith(HEX)) {
      return HexFormat.of()
          .parseHex(CharMatcher.anyOf(" \t\r\n").removeFrom(text.substring(HEX.length())));
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Matcher piece = ESCAPED.matcher(text);
    for (int read = 0; read < text.length(); read = piece.end()) {
      if (!piece.find()) {
        throw new IllegalArgumentException();
      }
      if (piece.group(1) != null) {
        bytes.writeBytes(piece.group(1).getBytes(StandardCharsets.UTF_8));
      } else {
        bytes.write(piece.group(2) == null ? '\\' : Integer.parseInt(piece.group(2), 8));
      }
    }
    return bytes.toByteArray();
  }

  @Override
  long bytes(Object value, Type type) {
    return ((byte[]) value).length;
  }

  @Override
  OptionalDouble position(Object value) {
    return OptionalDouble.of(
        new BigInteger(1, Arrays.copyOf((byte[]) value, LEADING_BYTES)).doubleValue());
  }
}
