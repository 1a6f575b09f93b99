package dev.shardplan.sql.writer;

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
}
