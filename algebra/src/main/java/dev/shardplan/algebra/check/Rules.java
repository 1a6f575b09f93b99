package dev.shardplan.algebra.check;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.PhysicalNode;

/** States what must hold of one operator. */
public record Rules(Fragment fragment, PhysicalNode node) {
  public void require(boolean holds, String rule) {
    if (!holds) {
      throw broken(rule);
    }
  }

  public InvalidInputException broken(String rule) {
    return new InvalidPlanException(rule)
        .at("fragment " + fragment.id() + ", " + node.operator().getClass().getSimpleName());
  }
}
