package dev.shardplan.cost.rows;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongToDoubleFunction;

/** Remembers a positive number for each subset of a few members. Threads may share it. */
final class SubsetMemo {
  static final int MOST_MEMBERS = 10;

  private final long members;
  private final AtomicLongArray known;
  private final LongToDoubleFunction compute;

  /** The function is given subsets of the members, as bits. */
  SubsetMemo(long members, LongToDoubleFunction compute) {
    checkArgument(Long.bitCount(members) <= MOST_MEMBERS);
    this.members = members;
    this.known = new AtomicLongArray(1 << Long.bitCount(members));
    this.compute = compute;
  }

  /** The number for those of the members that are in the set. */
  double get(long set) {
    int index = compress(set, members);
    long bits = known.getOpaque(index);
    if (bits == 0) {
      bits = Double.doubleToRawLongBits(compute.applyAsDouble(set & members));
      known.setOpaque(index, bits);
    }
    return Double.longBitsToDouble(bits);
  }

  /** Bit i of the result says whether the set has the i-th of the members. */
  static int compress(long set, long members) {
    int index = 0;
    for (long rest = set & members; rest != 0; rest &= rest - 1) {
      index |= 1 << Long.bitCount(members & (Long.lowestOneBit(rest) - 1));
    }
    return index;
  }
}
