package dev.shardplan.cost.rows.guesses;

/** NULLs come together, as those of a row's optional parts do. */
final class NullsTogether implements Guess {
  @Override
  public double ofRejectedNulls(double product, double least) {
    return least / Math.max(product, Double.MIN_NORMAL);
  }
}
