package dev.shardplan.cost.rows.guesses;

import com.google.common.collect.ImmutableList;
import java.util.List;

/** Several guesses as one, whose factor is the product of theirs. */
public final class Guesses implements Guess {
  /** Those of the standard estimator. Each helps on data that it was not tuned to. */
  public static final ImmutableList<Guess> STANDARD =
      ImmutableList.of(new AimedFilters(), new SharedSkew(), new NullsTogether());

  private final Guess[] guesses;

  public Guesses(List<Guess> guesses) {
    this.guesses = guesses.toArray(new Guess[0]);
  }

  @Override
  public double ofRejectedNulls(double product, double least) {
    double factor = 1;
    for (Guess guess : guesses) {
      factor *= guess.ofRejectedNulls(product, least);
    }
    return factor;
  }

  @Override
  public double ofFilteredKey(double kept, double inRange) {
    double factor = 1;
    for (Guess guess : guesses) {
      factor *= guess.ofFilteredKey(kept, inRange);
    }
    return factor;
  }

  @Override
  public double ofUnlistedValues(int skewed) {
    double factor = 1;
    for (Guess guess : guesses) {
      factor *= guess.ofUnlistedValues(skewed);
    }
    return factor;
  }
}
