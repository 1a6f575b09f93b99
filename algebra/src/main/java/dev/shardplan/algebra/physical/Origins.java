package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * The {@link Origin} of each operator of a plan, from which the plan can be estimated again as its
 * search estimated it. They hold of the very fragments that they were made for, so a plan that is
 * edited loses them, and gets them anew from its operators.
 */
public final class Origins {
  /** Those of no plan. */
  public static final Origins UNKNOWN = new Origins(ImmutableList.of(), new IdentityHashMap<>());

  private final ImmutableList<Fragment> fragments;
  private final IdentityHashMap<PhysicalNode, Origin> origins;

  /** The map is kept, and must not change. An operator that it lacks is {@link Origin.Step#OWN}. */
  public Origins(ImmutableList<Fragment> fragments, IdentityHashMap<PhysicalNode, Origin> origins) {
    this.fragments = fragments;
    this.origins = origins;
  }

  /** Those that a valid plan has or, if it has none, those that its operators suggest. */
  public static Origins of(Plan plan) {
    return plan.origins().areOf(plan) ? plan.origins() : OriginInference.of(plan);
  }

  @SuppressWarnings("ReferenceEquality") // Equal fragments have other operators as objects.
  public boolean areOf(Plan plan) {
    return fragments == plan.fragments() && this != UNKNOWN;
  }

  public Origin originOf(PhysicalNode node) {
    return origins.getOrDefault(node, Origin.Step.OWN);
  }

  /** The operator or, if a runtime filter put it there, the first below it that the query needs. */
  public PhysicalNode unfiltered(PhysicalNode node) {
    if (originOf(node) == Origin.Step.KEPT_FOR_KEYS) {
      return unfiltered(Plan.sourcesOf(node, fragments).get(0).input());
    }
    return node.isRuntimeFilter() ? unfiltered(node.input()) : node;
  }

  /** An operator's {@linkplain Plan#sourcesOf sources} as they were before any runtime filter. */
  public List<PhysicalNode> inputsOf(PhysicalNode node) {
    return mapAll(Plan.sourcesOf(node, fragments), this::unfiltered);
  }

  /** The operator whose rows these are, before any send. */
  public PhysicalNode unsent(PhysicalNode node) {
    return node.operator() instanceof Operator.Receive
            || node.operator() instanceof Operator.Send
            || node.operator() instanceof LoopOperator.Materialize
            || originOf(node) == Origin.Step.FOR_ORDER
        ? unsent(inputsOf(node).get(0))
        : node;
  }

  /** The operator that a {@link Origin.Step#LATER_PHASE} goes on from. */
  public PhysicalNode earlierPhase(PhysicalNode node) {
    PhysicalNode below = unsent(inputsOf(node).get(0));
    return below.operator() instanceof Operator.Pushed ? earlierPhase(below) : below;
  }
}
