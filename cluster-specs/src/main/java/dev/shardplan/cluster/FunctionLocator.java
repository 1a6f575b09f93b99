package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.ShardFunction;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds shards by a {@link ShardFunction}.
 *
 * @param types those that it hashes the key's columns as
 */
record FunctionLocator(ShardFunction function, ImmutableList<Type> types, int shards)
    implements ShardLocator {
  static FunctionLocator of(
      ShardFunction function, List<TableColumn> key, int shards, JsonInput place) {
    return new FunctionLocator(
        function,
        mapAll(
            key,
            column ->
                function
                    .hashedAs(column.type())
                    .orElseThrow(
                        () ->
                            place.error(
                                "the function \"%s\" does not take the column \"%s\" of type %s"
                                    .formatted(function.name(), column.name(), column.type())))),
        shards);
  }

  @Override
  public int find(List<? extends @Nullable Object> key) {
    try {
      int shard = function.shardOf(Arrays.asList(KeyValues.as(types, key)), types, shards);
      return shard >= 0 && shard < shards ? shard : NO_SHARD;
    } catch (ClassCastException fault) {
      InvalidClusterException refusal =
          new InvalidClusterException(
              "the shard function \"%s\" cannot take its key: %s"
                  .formatted(function.name(), fault.getMessage()));
      refusal.initCause(fault);
      throw refusal;
    } catch (RuntimeException e) {
      // A query may ask for any value, and must not fail because no row could have it.
      return NO_SHARD;
    }
  }
}
