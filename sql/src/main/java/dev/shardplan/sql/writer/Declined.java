package dev.shardplan.sql.writer;

import java.util.Optional;
import java.util.function.Supplier;

/** Ends the writing of something that the dialect cannot express exactly. */
final class Declined extends RuntimeException {
  private static final long serialVersionUID = 1;

  Declined() {
    super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  static void unless(boolean isExact) {
    if (!isExact) {
      throw new Declined();
    }
  }

  static <T> Optional<T> attempt(Supplier<T> writing) {
    try {
      return Optional.of(writing.get());
    } catch (Declined declined) {
      return Optional.empty();
    }
  }
}
