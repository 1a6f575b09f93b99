package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.logical.LogicalPlan;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * A distributed plan, ready to run.
 *
 * @param fragments in an order in which they can run: each after all that it reads. The last one
 *     gives the result, on one machine.
 * @param outputs the result's columns, from among those of the last fragment's root
 * @param estimate the cost of the whole plan, and the size of its result
 * @param assumptions the defaults that stood in for missing statistics
 * @param origins for pricing the plan again; an executor needs none of them
 */
public record Plan(
    ImmutableList<Fragment> fragments,
    ImmutableList<LogicalPlan.Output> outputs,
    Estimate estimate,
    Planning planning,
    ImmutableList<String> assumptions,
    Origins origins) {
  /** A plan whose operators' origins are not known. */
  public Plan(
      ImmutableList<Fragment> fragments,
      ImmutableList<LogicalPlan.Output> outputs,
      Estimate estimate,
      Planning planning,
      ImmutableList<String> assumptions) {
    this(fragments, outputs, estimate, planning, assumptions, Origins.UNKNOWN);
  }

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
    return sourcesOf(node, fragments);
  }

  static ImmutableList<PhysicalNode> sourcesOf(PhysicalNode node, List<Fragment> fragments) {
    if (node.operator() instanceof Operator.Receive receive) {
      return ImmutableList.of(fragments.get(receive.fragment()).root());
    }
    return node.operator() instanceof Operator.TempScan scan
        ? ImmutableList.of(fragments.get(scan.fragment()).root())
        : node.inputs();
  }

  /** Every operator, each after its sources. */
  public ImmutableList<PhysicalNode> nodes() {
    return ImmutableList.copyOf(Iterables.concat(mapAll(fragments, Fragment::nodes)));
  }

  /** Where the collecting of a runtime filter's keys starts: a scan or a temp's reader. */
  public PhysicalNode collectorOf(PhysicalNode runtimeFilter) {
    PhysicalNode node = runtimeFilter.inputs().get(1);
    while (node.operator() instanceof Operator.Receive
        || node.operator() instanceof Operator.Send
        || node.operator() instanceof Operator.Aggregate) {
      node = sourcesOf(node).get(0);
    }
    return node;
  }

  /** This plan with fragments of the same shape, whose operators take over the origins. */
  public Plan withFragments(ImmutableList<Fragment> others) {
    Plan plain = new Plan(others, outputs, estimate, planning, assumptions);
    if (!origins.areOf(this)) {
      return plain;
    }
    IdentityHashMap<PhysicalNode, Origin> moved = new IdentityHashMap<>();
    Streams.forEachPair(
        plain.nodes().stream(),
        nodes().stream(),
        (node, before) -> moved.put(node, origins.originOf(before)));
    return new Plan(others, outputs, estimate, planning, assumptions, new Origins(others, moved));
  }

  /** The fragment that gives the result. */
  public Fragment result() {
    return fragments.get(fragments.size() - 1);
  }
}
