package dev.shardplan.embedded;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.List;
import java.util.Set;

/** Refuses a plan whose parts do not fit together, since running it would lose rows unseen. */
public final class PlanShape {
  private PlanShape() {}

  public static void check(Plan plan) {
    require(!plan.fragments().isEmpty(), "a plan needs a fragment");
    require(plan.result().machines().size() == 1, "the result must be on one machine");
    for (int id = 0; id < plan.fragments().size(); id++) {
      Fragment fragment = plan.fragments().get(id);
      try {
        require(fragment.id() == id, "its id is " + fragment.id());
        for (PhysicalNode node : fragment.nodes()) {
          boolean ends =
              node.operator() instanceof Operator.Send || node.operator() instanceof Operator.Temp;
          require(
              ends == (node == fragment.root() && fragment != plan.result()),
              "a send or a temp ends each fragment but the last, and stands nowhere else");
          check(node, plan.fragments().subList(0, id));
        }
      } catch (InvalidPlanException e) {
        throw e.at("fragment " + id);
      }
    }
  }

  private static void check(PhysicalNode node, List<Fragment> earlier) {
    Operator operator = node.operator();
    require(
        node.inputs().size() == inputsOf(operator),
        "an operator has " + node.inputs().size() + " inputs, but takes " + inputsOf(operator));
    node.inputs().forEach(input -> requireAmong(input.machines(), node));
    if (operator instanceof Operator.Scan scan) {
      requireAmong(mapAll(scan.shards(), Operator.ShardRead::machine), node);
    } else if (operator instanceof Operator.Send send) {
      boolean gathers =
          send.routing() == Operator.Routing.GATHER
              || send.routing() == Operator.Routing.ORDERED_GATHER;
      require(
          gathers ? send.targets().size() == 1 : !send.targets().isEmpty(),
          "a gather has one target, and any other send at least one");
    } else if (operator instanceof Operator.Receive receive) {
      requireAmong(endOf(earlier, receive.fragment(), Operator.Send.class).targets(), node);
    } else if (operator instanceof Operator.TempScan scan) {
      endOf(earlier, scan.fragment(), Operator.Temp.class);
      require(
          scan.outputs().size() == scan.sources().size(),
          "a temp scan needs a source for each output");
    } else if (operator instanceof Operator.Union union) {
      require(
          union.sources().stream().allMatch(sources -> sources.size() == union.outputs().size()),
          "a union needs a source for each output");
    }
  }

  private static int inputsOf(Operator operator) {
    if (operator instanceof Operator.Union union) {
      return union.sources().size();
    }
    boolean isLeaf =
        operator instanceof Operator.Scan
            || operator instanceof Operator.InlineRows
            || operator instanceof Operator.Receive
            || operator instanceof Operator.TempScan;
    return isLeaf ? 0 : operator instanceof Operator.Join ? 2 : 1;
  }

  @CanIgnoreReturnValue
  private static <T extends Operator> T endOf(List<Fragment> earlier, int id, Class<T> kind) {
    require(
        id >= 0 && id < earlier.size() && kind.isInstance(earlier.get(id).root().operator()),
        "it reads fragment "
            + id
            + ", which is not an earlier one that ends in a "
            + Names.fold(kind.getSimpleName()));
    return kind.cast(earlier.get(id).root().operator());
  }

  private static void requireAmong(List<String> holders, PhysicalNode reader) {
    Set<String> stranded =
        Sets.difference(ImmutableSet.copyOf(holders), ImmutableSet.copyOf(reader.machines()));
    if (!stranded.isEmpty()) {
      throw new InvalidPlanException(
          "rows on " + stranded + " have no reader: it runs on " + reader.machines());
    }
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new InvalidPlanException(problem);
    }
  }
}
