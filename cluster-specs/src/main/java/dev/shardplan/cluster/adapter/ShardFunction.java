package dev.shardplan.cluster.adapter;

import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How an application or another system finds a row's shard. A hash placement names it as its {@code
 * function}, and is then pruned and routed to. It must be given in {@link Adapters}, or be found by
 * {@link ServiceLoader}. Several threads may call it at once, and its answers must never change.
 */
public interface ShardFunction {
  /** The {@code function} that a placement gives, in any letter case. */
  String name();

  /**
   * The shard, counted from 0. If this throws or gives no shard's number, no row can have the key.
   *
   * @param key for each column a value of its type, or null
   * @param types those that {@link #hashedAs} gives
   */
  int shardOf(List<@Nullable Object> key, List<Type> types, int shards);

  /**
   * The type as which a column's values are given to this function, or nothing to refuse the
   * column. It must hold all of them. Tables are co-located only if these types are equal.
   *
   * <p>By default every integer is a bigint, and text has no limit. A type whose equal values can
   * be told apart, as 1.0 and 1.00 can, is refused. Accept one only if they get the same shard.
   */
  default Optional<Type> hashedAs(Type type) {
    return Optional.of(
            switch (type.kind()) {
              case SMALLINT, INTEGER -> Type.BIGINT;
              case CHAR, VARCHAR -> Type.VARCHAR;
              case TIMESTAMPTZ -> Type.TIMESTAMPTZ;
              default -> type;
            })
        .filter(Type::equalValuesAreSame);
  }

  /** The function whose shard is a hash modulo the number of shards, as by {@code floorMod}. */
  static ShardFunction of(String name, ToLongFunction<List<@Nullable Object>> hash) {
    return new ShardFunction() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public int shardOf(List<@Nullable Object> key, List<Type> types, int shards) {
        return Math.floorMod(hash.applyAsLong(key), shards);
      }
    };
  }
}
