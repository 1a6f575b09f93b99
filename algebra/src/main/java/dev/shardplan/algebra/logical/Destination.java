package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import java.util.List;

/**
 * Where the rows of a query must be in the end.
 *
 * @param machines their names; none leaves the choice to the optimizer
 * @param key the names of the outputs that are hashed
 */
public record Destination(Kind kind, ImmutableList<String> machines, ImmutableList<String> key) {
  /** How the rows lie on the machines. */
  public enum Kind {
    SINGLE,
    HASH,
    REPLICATED,
    DISTRIBUTED
  }

  public Destination {
    checkArgument(key.isEmpty() == (kind != Kind.HASH), "hashed rows, and no others, have a key");
    checkArgument(kind != Kind.SINGLE || machines.size() <= 1, "the rows arrive on one machine");
    checkArgument(
        kind != Kind.DISTRIBUTED || machines.isEmpty(),
        "rows that stay where they are have no machines");
  }

  /** All rows on this machine. */
  public static Destination machine(String name) {
    return new Destination(Kind.SINGLE, ImmutableList.of(name), ImmutableList.of());
  }

  /** Each row once, wherever the cheapest plan leaves it. */
  public static Destination distributed() {
    return new Destination(Kind.DISTRIBUTED, ImmutableList.of(), ImmutableList.of());
  }

  /** Each row in the shard that the hash of these outputs gives. */
  public static Destination hashedOn(List<String> outputs) {
    return new Destination(Kind.HASH, ImmutableList.of(), ImmutableList.copyOf(outputs));
  }

  /** All rows on each machine. */
  public static Destination replicated() {
    return new Destination(Kind.REPLICATED, ImmutableList.of(), ImmutableList.of());
  }

  /** This destination on these machines. For a hash, they are those of its shards, in order. */
  public Destination on(List<String> names) {
    return new Destination(kind, ImmutableList.copyOf(names), key);
  }
}
