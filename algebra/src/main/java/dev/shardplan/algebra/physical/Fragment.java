package dev.shardplan.algebra.physical;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/**
 * A part of a plan within which no row leaves its machine. Its root is a send, a temp, or the
 * operator that gives the result.
 *
 * @param id the fragment's position in its plan
 */
public record Fragment(int id, PhysicalNode root) {
  public ImmutableList<String> machines() {
    return root.machines();
  }

  /** Every operator of the fragment, inputs before their readers. */
  public ImmutableList<PhysicalNode> nodes() {
    ImmutableList.Builder<PhysicalNode> readersFirst = ImmutableList.builder();
    List<PhysicalNode> open = new ArrayList<>();
    for (open.add(root); !open.isEmpty(); ) {
      PhysicalNode node = open.remove(open.size() - 1);
      readersFirst.add(node);
      open.addAll(node.inputs());
    }
    return readersFirst.build().reverse();
  }

  /**
   * The root, built anew from the leaves up. The function gets each operator and its new inputs.
   */
  public PhysicalNode rewrite(
      BiFunction<PhysicalNode, ImmutableList<PhysicalNode>, PhysicalNode> rebuild) {
    if (root.inputs().isEmpty()) {
      return rebuild.apply(root, root.inputs());
    }
    List<PhysicalNode> unread = new ArrayList<>();
    for (PhysicalNode node : nodes()) {
      List<PhysicalNode> last = unread.subList(unread.size() - node.inputs().size(), unread.size());
      ImmutableList<PhysicalNode> inputs = ImmutableList.copyOf(last);
      last.clear();
      unread.add(rebuild.apply(node, inputs));
    }
    return unread.get(0);
  }
}
