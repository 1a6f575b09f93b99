package dev.shardplan.cost.rows.guesses;

/**
 * A calendar of two centuries, filtered to one year, is joined to five years of sales: nobody asks
 * for a year without sales. So a test that keeps few enough keys to fit into the range of the other
 * columns is taken to aim there. One that keeps more, such as every Monday, is not.
 */
final class AimedFilters implements Guess {
  /** A key is much wider than a column that spans no more than this share of it. */
  private static final double NARROW = 0.5;

  /** Allows for a filter that reaches a little beyond the range that it aims at. */
  private static final double OVERSHOOT = 1.25;

  @Override
  public double ofFilteredKey(double kept, double inRange) {
    return inRange <= NARROW && kept <= OVERSHOOT * inRange ? 1 / Math.max(inRange, kept) : 1;
  }
}
