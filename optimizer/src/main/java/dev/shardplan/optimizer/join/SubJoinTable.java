package dev.shardplan.optimizer.join;

import org.jspecify.annotations.Nullable;

/** Sub-joins by their members, in an open-addressed table so that no key is boxed. */
final class SubJoinTable {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private long[] keys = new long[64];
  private @Nullable SubJoin[] values = new SubJoin[64];
  private int size;

  @Nullable SubJoin get(long members) {
    return values[slot(members)];
  }

  void add(SubJoin subJoin) {
    if (2 * ++size > keys.length) {
      @Nullable SubJoin[] old = values;
      keys = new long[4 * old.length];
      values = new SubJoin[keys.length];
      for (SubJoin kept : old) {
        if (kept != null) {
          put(kept);
        }
      }
    }
    put(subJoin);
  }

  private void put(SubJoin subJoin) {
    int slot = slot(subJoin.members);
    keys[slot] = subJoin.members;
    values[slot] = subJoin;
  }

  private int slot(long members) {
    int mask = keys.length - 1;
    int slot = (int) ((members * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(mask));
    while (keys[slot] != members && keys[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
