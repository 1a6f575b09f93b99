package dev.shardplan.optimizer;

import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.check.StructureCheck;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.check.DistributionCheck;
import dev.shardplan.optimizer.check.EngineCheck;
import dev.shardplan.optimizer.check.ReadersCheck;
import dev.shardplan.optimizer.check.TypeCheck;

/**
 * Checks that a physical plan can run on a cluster, and that it brings together the rows that each
 * operator needs. It works from the operators alone, and trusts nothing that the search believed.
 */
public final class PlanChecker {
  private PlanChecker() {}

  /**
   * Returns if the plan is valid.
   *
   * @throws InvalidPlanException naming the fragment, the operator and the rule that it breaks
   */
  public static void check(Plan plan, Cluster cluster) {
    Limits.runWithinStack(
        () -> {
          StructureCheck.check(plan);
          ReadersCheck.check(plan);
          TypeCheck.check(plan);
          DistributionCheck.check(plan, cluster);
          EngineCheck.check(plan, cluster);
        });
  }
}
