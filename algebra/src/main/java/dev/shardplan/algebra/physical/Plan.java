package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Recursion;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * A distributed plan, ready to run.
 *
 * @param fragments in an order in which they can run: each after all that it reads, though the step
 *     of a {@link LoopOperator.Loop} runs in each round. The last one gives the result, on one
 *     machine, or ends in a {@link Sink}.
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

  /** Those of a generic plan, each once for each type that it is used with. */
  public ImmutableSet<Parameter> parameters() {
    return ParameterValues.withoutClock(unbound());
  }

  /** The clock too. */
  ImmutableSet<Parameter> unbound() {
    return ParameterValues.wantedBy(
        Iterables.concat(mapAll(nodes(), node -> node.operator().expressions())));
  }

  /**
   * This generic plan with values in place of its parameters, ready to run. It reads and writes
   * only the shards that those values leave, and runs only where those are. Its estimates stay.
   *
   * @throws InvalidQueryException if a value is missing, or does not fit its type
   */
  public Plan bind(ParameterValues values) {
    return ShardRouting.of(this, new OperatorBinding(values.started())::of);
  }

  /** Refuses to run a generic plan. */
  public void checkBound() {
    ImmutableSet<String> missing = ImmutableSet.copyOf(mapAll(unbound(), Parameter::toString));
    if (!missing.isEmpty()) {
      throw new InvalidQueryException("the plan needs a value for " + String.join(", ", missing));
    }
  }

  /** The loops around an operator whose working tables its rows come from. */
  public Set<Recursion.Label> workingTablesOf(PhysicalNode node) {
    Set<Recursion.Label> read = new HashSet<>();
    Set<PhysicalNode> seen = Sets.newIdentityHashSet();
    Set<Recursion.Label> own = new HashSet<>();
    for (Deque<PhysicalNode> open = new ArrayDeque<>(List.of(node)); !open.isEmpty(); ) {
      PhysicalNode next = open.pop();
      if (next.operator() instanceof LoopOperator.WorkingScan scan) {
        read.add(scan.label());
      } else if (next.operator() instanceof LoopOperator.Loop loop) {
        own.add(loop.label());
      }
      open.addAll(keepIf(sourcesOf(next), seen::add));
    }
    read.removeAll(own);
    return read;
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
