package dev.shardplan.algebra.physical;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.logical.LogicalPlan;

/**
 * A distributed plan, ready to run.
 *
 * @param fragments in an order in which they can run: each after all that it reads. The last one
 *     gives the result, on one machine.
 * @param outputs the result's columns, from among those of the last fragment's root
 * @param estimate the cost of the whole plan, and the size of its result
 * @param assumptions the defaults that stood in for missing statistics
 */
public record Plan(
    ImmutableList<Fragment> fragments,
    ImmutableList<LogicalPlan.Output> outputs,
    Estimate estimate,
    Planning planning,
    ImmutableList<String> assumptions) {
  /**
   * How the plan was found.
   *
   * @param millis the time from the logical plan to its fragments
   * @param exact whether no join search ran out of budget
   */
  public record Planning(double millis, boolean exact) {}

  /**
   * An operator's inputs or, for a receive or a temp's reader, the root of the fragment it reads.
   */
  public ImmutableList<PhysicalNode> sourcesOf(PhysicalNode node) {
    if (node.operator() instanceof Operator.Receive receive) {
      return ImmutableList.of(fragments.get(receive.fragment()).root());
    }
    return node.operator() instanceof Operator.TempScan scan
        ? ImmutableList.of(fragments.get(scan.fragment()).root())
        : node.inputs();
  }

  /** The fragment that gives the result. */
  public Fragment result() {
    return fragments.get(fragments.size() - 1);
  }
}
