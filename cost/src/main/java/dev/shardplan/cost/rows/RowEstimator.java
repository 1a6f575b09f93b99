package dev.shardplan.cost.rows;

import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.rows.guesses.Guess;
import dev.shardplan.cost.rows.guesses.Guesses;
import java.util.List;
import java.util.function.Consumer;

/**
 * Estimates the rows of logical operators, from the leaves up. It is shared by threads, so it
 * should keep no state. To change one estimate, wrap {@link #standard} and delegate the rest.
 */
public interface RowEstimator {
  /** The built-in estimator, on the statistics of the cluster's tables. */
  static RowEstimator standard(Cluster cluster) {
    return standard(cluster, Guesses.STANDARD);
  }

  /** The built-in estimator with other guesses than {@link Guesses#STANDARD}, or with none. */
  static RowEstimator standard(Cluster cluster, List<Guess> guesses) {
    return new StandardEstimator(cluster, new Guesses(guesses));
  }

  /**
   * Estimates any operator but a join.
   *
   * @param inputs the estimates of the operator's inputs; for a working table, that of its first
   *     round
   * @param assumptions takes a sentence for each default that stands in for a missing statistic
   */
  RelationEstimate estimate(
      LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions);

  /** Prepares to estimate the many sub-joins of one block. */
  JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions);
}
