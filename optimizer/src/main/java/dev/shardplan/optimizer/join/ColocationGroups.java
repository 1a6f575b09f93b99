package dev.shardplan.optimizer.join;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;

/**
 * Which members could meet without a send. Those of a <em>group</em> lie on one machine, or on keys
 * that joins equate. A fragment reads members of one group at most, so a plan has a send for each
 * group but one. A member that has a replicated plan can be in any fragment, and is in no group.
 */
final class ColocationGroups {
  private final List<Long> groups = new ArrayList<>();

  /**
   * The members of the group that lies on each class, and on each single machine's partitioning.
   */
  private final long[] onClass;

  private final long[] onMachine;

  ColocationGroups(SearchSpace space) {
    onClass = new long[space.keys.count()];
    onMachine = new long[space.partitioningCount()];
    for (SubJoin leaf : space.leaves) {
      if (!Iterables.any(leaf.entries(), entry -> entry.distribution.isReplicated)) {
        groups.add(leaf.members);
        leaf.entries().forEach(entry -> settle(leaf.members, entry.distribution));
      }
    }
    List<JoinKeys.Edge> edges = space.keys.allEdges();
    for (boolean hasSpread = true; hasSpread; ) {
      hasSpread = false;
      for (JoinKeys.Edge edge : edges) {
        hasSpread |= onClass[edge.leftClass()] != onClass[edge.rightClass()];
        onClass[edge.leftClass()] |= onClass[edge.rightClass()];
        onClass[edge.rightClass()] |= onClass[edge.leftClass()];
      }
    }
    for (long[] targets : List.of(onClass, onMachine)) {
      for (long together : targets) {
        unite(together);
      }
    }
    for (long[] targets : List.of(onClass, onMachine)) {
      for (int target = 0; target < targets.length; target++) {
        targets[target] = groupsOf(targets[target]);
      }
    }
  }

  private void settle(long member, MemoDistribution distribution) {
    if (distribution.classes.length > 0) {
      onClass[distribution.classes[0]] |= member;
    } else if (distribution.partitioning.isSingle()) {
      onMachine[distribution.partitioningNumber] |= member;
    }
  }

  private void unite(long members) {
    if (Long.bitCount(members) > 1) {
      long united = groupsOf(members);
      groups.removeIf(group -> (group & members) != 0);
      groups.add(united);
    }
  }

  private long groupsOf(long members) {
    long found = 0;
    for (long group : groups) {
      found |= (group & members) != 0 ? group : 0;
    }
    return found;
  }

  /** The members of each group. */
  long[] all() {
    return groups.stream().mapToLong(Long::longValue).toArray();
  }

  /**
   * Whether a set's rows in this distribution are a group of their own to the members outside the
   * set. Rows that are replicated, or on a machine where no group lies, count as none.
   */
  boolean isApart(long set, MemoDistribution distribution) {
    if (distribution.classes.length > 0) {
      return (onClass[distribution.classes[0]] & ~set) == 0;
    }
    if (!distribution.isSingle) {
      return !distribution.isReplicated;
    }
    long group = onMachine[distribution.partitioningNumber];
    return group != 0 && (group & ~set) == 0;
  }
}
