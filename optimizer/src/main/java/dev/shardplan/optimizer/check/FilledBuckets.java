package dev.shardplan.optimizer.check;

import com.google.common.collect.ImmutableList;
import dev.shardplan.cluster.Machine;
import dev.shardplan.optimizer.distribution.BucketMap;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * A map of buckets, and which of them can have rows. A scan says nothing of where the shards lie
 * that it does not read, and they meet any rows, since they have none.
 */
record FilledBuckets(BucketMap map, BitSet filled) {
  static FilledBuckets all(BucketMap map) {
    BitSet filled = new BitSet();
    filled.set(0, map.machines().size());
    return new FilledBuckets(map, filled);
  }

  /** Whether equal keys of the two are on the same machine. */
  boolean meet(FilledBuckets other) {
    return map.function().equals(other.map.function())
        && map.machines().size() == other.map.machines().size()
        && filled.stream()
            .filter(other.filled::get)
            .allMatch(bucket -> machine(bucket).equals(other.machine(bucket)));
  }

  /** The buckets of the rows of both, which {@link #meet}. */
  FilledBuckets with(FilledBuckets other) {
    BitSet either = (BitSet) filled.clone();
    either.or(other.filled);
    ImmutableList<Machine> machines =
        IntStream.range(0, map.machines().size())
            .mapToObj(bucket -> (filled.get(bucket) ? this : other).machine(bucket))
            .collect(ImmutableList.toImmutableList());
    return new FilledBuckets(new BucketMap(map.function(), machines), either);
  }

  private Machine machine(int bucket) {
    return map.machines().get(bucket);
  }
}
