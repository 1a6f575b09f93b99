package dev.shardplan.cost.rows.guesses;

/**
 * A departure from independence that no statistic shows. Each method gives a factor for an
 * estimate, or 1 to leave it. A guess is shared by threads, and should allocate nothing.
 */
public interface Guess {
  /**
   * For a filter that rejects the NULLs of some columns of a table without a sample.
   *
   * @param product the product of the columns' fractions that are not NULL
   * @param least the least of those fractions
   */
  default double ofRejectedNulls(double product, double least) {
    return 1;
  }

  /**
   * For the matches of a key, when a test of another column keeps less than half of its table. Of
   * several such keys in a join the greatest factor counts, and none below 1.
   *
   * @param kept the fraction of the keys that the test keeps
   * @param inRange the fraction of all keys that lie in the range of what they are joined to
   */
  default double ofFilteredKey(double kept, double inRange) {
    return 1;
  }

  /**
   * For the matches among values that no column lists as common.
   *
   * @param skewed how many of the equated columns repeat values, and are not known to do so evenly
   */
  default double ofUnlistedValues(int skewed) {
    return 1;
  }
}
