package dev.shardplan.jdbc;

import dev.shardplan.algebra.type.Type;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads the one form in which a database writes a uuid or an everyday instant. The types' own
 * parsers take all that a person may write, and would cost a lookup by key a tenth of its time.
 */
final class StandardText {
  private static final String WHOLE_SECONDS = "0000-00-00 00:00:00";
  private static final String UTC = "+00";
  private static final int NANO_DIGITS = 9;

  private StandardText() {}

  /** The value that a database has written so, or null if it takes the type's own parser. */
  static @Nullable Object read(String text, Type type) {
    return type.kind() == Type.Kind.UUID
        ? UUID.fromString(text)
        : type.kind() == Type.Kind.TIMESTAMPTZ ? instant(text) : null;
  }

  private static @Nullable Instant instant(String text) {
    int end = text.length() - UTC.length();
    // A later year is longer, and an earlier one ends in BC.
    if (!text.endsWith(UTC) || end < WHOLE_SECONDS.length() || text.charAt(4) != '-') {
      return null;
    }
    int nanos = 0;
    for (int digit = 0, at = WHOLE_SECONDS.length() + 1; digit < NANO_DIGITS; digit++, at++) {
      nanos = nanos * 10 + (at < end ? text.charAt(at) - '0' : 0);
    }
    return LocalDateTime.of(
            number(text, 0, 4),
            number(text, 5, 7),
            number(text, 8, 10),
            number(text, 11, 13),
            number(text, 14, 16),
            number(text, 17, 19),
            nanos)
        .toInstant(ZoneOffset.UTC);
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }
}
