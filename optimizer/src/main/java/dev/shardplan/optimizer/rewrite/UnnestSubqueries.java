package dev.shardplan.optimizer.rewrite;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.Subplans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Removes every join whose right input reads the left row. Most yield to {@link PullUpCorrelation},
 * which is tried from the innermost out. The rest go to {@link PushDownDomain}, from the outermost
 * in, so that the left input which it shares never reads an enclosing row itself.
 */
final class UnnestSubqueries {
  private final Map<LogicalNode, LogicalNode> shared = new HashMap<>();

  private UnnestSubqueries() {}

  static LogicalNode apply(LogicalNode root) {
    if (!Iterables.any(
        Subplans.nodes(root), node -> node instanceof Join join && join.isDependent())) {
      return root;
    }
    LogicalNode inlined = InlineSharedSubplans.inlineCorrelated(root);
    return new UnnestSubqueries().unnest(Subplans.rewrite(inlined, PullUpCorrelation::apply));
  }

  private LogicalNode unnest(LogicalNode node) {
    if (node instanceof Rename) {
      if (!shared.containsKey(node.input())) {
        shared.put(node.input(), unnest(node.input()));
      }
      return node.withInputs(List.of(shared.get(node.input())));
    }
    LogicalNode pulled = PullUpCorrelation.apply(node);
    return (pulled instanceof Join join && join.isDependent() ? PushDownDomain.apply(join) : pulled)
        .mapInputs(this::unnest);
  }
}
