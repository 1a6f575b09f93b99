package dev.shardplan.algebra.physical;

import com.google.common.collect.ImmutableList;
import com.google.common.graph.Traverser;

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
}
