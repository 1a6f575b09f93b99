package dev.shardplan.optimizer.join;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;

/**
 * Which members could meet without a send. Those of a <em>camp</em> lie on one machine, or on keys
 * that joins equate. A fragment reads members of one camp at most, so a plan has a send for each
 * camp but one. A member that has a replicated plan can be in any fragment, and is in no camp.
 */
final class Camps {
  private final List<Long> camps = new ArrayList<>();

  /** The members of the camp that lies on each class, and on each single machine's layout. */
  private final long[] onClass;

  private final long[] onMachine;

  Camps(SearchSpace space) {
    onClass = new long[space.keys.count()];
    onMachine = new long[space.layoutCount()];
    for (SubJoin leaf : space.leaves) {
      if (!Iterables.any(leaf.choices(), choice -> choice.place.isReplicated)) {
        camps.add(leaf.members);
        leaf.choices().forEach(choice -> settle(leaf.members, choice.place));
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
    for (long[] sites : List.of(onClass, onMachine)) {
      for (long together : sites) {
        unite(together);
      }
    }
    for (long[] sites : List.of(onClass, onMachine)) {
      for (int site = 0; site < sites.length; site++) {
        sites[site] = campsOf(sites[site]);
      }
    }
  }

  private void settle(long member, Place place) {
    if (place.classes.length > 0) {
      onClass[place.classes[0]] |= member;
    } else if (place.layout.isSingle()) {
      onMachine[place.layoutNumber] |= member;
    }
  }

  private void unite(long members) {
    if (Long.bitCount(members) > 1) {
      long united = campsOf(members);
      camps.removeIf(camp -> (camp & members) != 0);
      camps.add(united);
    }
  }

  private long campsOf(long members) {
    long found = 0;
    for (long camp : camps) {
      found |= (camp & members) != 0 ? camp : 0;
    }
    return found;
  }

  /** The members of each camp. */
  long[] all() {
    return camps.stream().mapToLong(Long::longValue).toArray();
  }

  /**
   * Whether a set's rows in this place are a camp of their own to the members outside the set. Rows
   * that are replicated, or on a machine where no camp lies, count as none.
   */
  boolean isApart(long set, Place place) {
    if (place.classes.length > 0) {
      return (onClass[place.classes[0]] & ~set) == 0;
    }
    if (!place.isSingle) {
      return !place.isReplicated;
    }
    long camp = onMachine[place.layoutNumber];
    return camp != 0 && (camp & ~set) == 0;
  }
}
