package dev.shardplan.cost.rows.guesses;

/**
 * A value that is frequent in one skewed column tends to be frequent in the others. Each value is
 * taken to have one popularity, from a gamma distribution, so n columns meet by its n-th moment.
 */
final class SharedSkew implements Guess {
  /** Of the popularity, whose mean is 1. */
  private static final double VARIANCE = 0.4;

  @Override
  public double ofUnlistedValues(int skewed) {
    double moment = 1;
    for (int i = 1; i < skewed; i++) {
      moment *= 1 + VARIANCE * i;
    }
    return moment;
  }
}
