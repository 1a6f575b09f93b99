package dev.shardplan.algebra.physical;

import com.google.common.collect.ImmutableList;
import com.google.common.graph.Traverser;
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
    return ImmutableList.copyOf(Traverser.forTree(PhysicalNode::inputs).depthFirstPostOrder(root));
  }

  /**
   * The root, built anew from the leaves up. The function gets each operator and its new inputs.
   */
  public PhysicalNode rewrite(
      BiFunction<PhysicalNode, ImmutableList<PhysicalNode>, PhysicalNode> rebuild) {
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
