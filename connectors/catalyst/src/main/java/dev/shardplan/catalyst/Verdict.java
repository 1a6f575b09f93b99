package dev.shardplan.catalyst;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/**
 * What was done with a region, and why. It is kept on the region's root, which also tells a later
 * pass to leave that alone.
 *
 * @param detail our plan, if it was taken
 */
record Verdict(String summary, String detail) implements java.io.Serializable {
  static final TreeNodeTag<Verdict> TAG = new TreeNodeTag<>("shardplan.verdict");

  /** On a grouping, which may be the root of a region too. */
  static final TreeNodeTag<Verdict> ON_SUMS = new TreeNodeTag<>("shardplan.sums");

  static Verdict left(String reason) {
    return new Verdict("Left as Spark planned it: " + reason + ".", "");
  }

  LogicalPlan on(LogicalPlan region) {
    region.setTagValue(TAG, this);
    return region;
  }
}
