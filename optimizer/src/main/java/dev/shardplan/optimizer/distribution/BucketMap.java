package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.ShardLocator;
import java.util.List;
import java.util.Map;

/**
 * How a key decides a row's machine. Rows with equal keys meet only under equal partitionings.
 *
 * @param function what turns a key into a shard: {@link #OUR_HASH}, a {@link ShardLocator}, a
 *     range's bounds, or a foreign function's name with the types that it is given
 * @param machines the machine of each shard
 */
public record BucketMap(Object function, ImmutableList<Machine> machines) {
  private static final Object OUR_HASH = Placement.Kind.HASH;

  public static BucketMap hashed(List<Machine> machines) {
    return new BucketMap(OUR_HASH, ImmutableList.copyOf(machines));
  }

  /** That of a table with a shard key, whose shards are read on these machines. */
  public static BucketMap of(ClusterTable table, List<Machine> machines) {
    Placement placement = table.placement();
    Object function = OUR_HASH;
    if (placement.kind() == Placement.Kind.RANGE) {
      function = mapAll(placement.bounds(), bound -> mapAll(bound, Values::key));
    } else if (placement.locator() != null) {
      function = placement.locator();
    } else if (placement.function() != null) {
      function =
          Map.entry(
              placement.function(),
              mapAll(placement.columns(), position -> table.columns().get(position).type()));
    }
    return new BucketMap(function, ImmutableList.copyOf(machines));
  }

  /** Whether a hash send can produce it, if need be by naming a table that lies so. */
  public boolean isRoutable() {
    return isReachable() || function instanceof ShardLocator;
  }

  /** Whether a hash send can produce it. */
  public boolean isReachable() {
    return function == OUR_HASH;
  }
}
