package dev.shardplan.optimizer.check;

import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.HashSet;
import java.util.Set;

/** Checks that each fragment's rows are read, and those of a send only once. */
public final class ReadersCheck {
  private ReadersCheck() {}

  public static void check(Plan plan) {
    Set<Integer> read = new HashSet<>();
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        if (node.operator() instanceof Operator.Receive receive) {
          new Rules(fragment, node)
              .require(read.add(receive.fragment()), "a send has only one receive");
        } else if (node.operator() instanceof Operator.TempScan scan) {
          read.add(scan.fragment());
        }
      }
    }
    for (Fragment fragment : plan.fragments()) {
      new Rules(fragment, fragment.root())
          .require(
              fragment == plan.result() || read.contains(fragment.id()),
              "nothing reads this fragment");
    }
  }
}
