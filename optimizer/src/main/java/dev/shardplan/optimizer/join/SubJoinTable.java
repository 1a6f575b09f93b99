package dev.shardplan.optimizer.join;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sub-joins by their members, in an open-addressed table so that no key is boxed. Where a good part
 * of all sets will be in it, a set is its own slot.
 */
final class SubJoinTable {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final boolean isDirect;
  private final List<SubJoin> all = new ArrayList<>();
  private @Nullable SubJoin[] slots;

  SubJoinTable(int members, long expectedLookups) {
    isDirect = members < Integer.SIZE - 1 && 1L << members <= expectedLookups;
    slots = new SubJoin[isDirect ? 1 << members : 256];
  }

  @Nullable SubJoin get(long members) {
    return slots[isDirect ? (int) members : slot(members)];
  }

  List<SubJoin> all() {
    return all;
  }

  void add(SubJoin subJoin) {
    all.add(subJoin);
    if (isDirect) {
      slots[(int) subJoin.members] = subJoin;
    } else if (2 * all.size() <= slots.length) {
      slots[slot(subJoin.members)] = subJoin;
    } else {
      slots = new SubJoin[4 * slots.length];
      all.forEach(kept -> slots[slot(kept.members)] = kept);
    }
  }

  private int slot(long members) {
    int mask = slots.length - 1;
    int slot = (int) ((members * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(mask));
    for (SubJoin taken = slots[slot];
        taken != null && taken.members != members;
        taken = slots[slot]) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
