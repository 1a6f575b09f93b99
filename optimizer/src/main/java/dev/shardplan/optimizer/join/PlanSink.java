package dev.shardplan.optimizer.join;

/** Takes the plans that are found for one set of members. */
interface PlanSink {
  /**
   * What a plan that leaves its rows in the distribution must cost less than, to be of interest.
   */
  double toBeat(MemoDistribution distribution);

  /** Takes such a plan, and gives the entry in which to record how it is made. */
  MemoEntry improve(MemoDistribution distribution, double cost);
}
