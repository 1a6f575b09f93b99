package dev.shardplan.cost;

import dev.shardplan.cluster.Hardware;

/**
 * Takes the breakdown of a price. The search passes {@link #NONE}; a winner is priced again with a
 * real one.
 */
public interface Meter {
  /** Records nothing. */
  Meter NONE = new Meter() {};

  /** Says how much of the price is disk time. Whatever is neither disk nor network is CPU. */
  default void disk(double seconds) {}

  default void network(double seconds, double bytes) {}

  /** Says what the operator holds on the fullest machine with this hardware. */
  default void memory(Hardware hardware, double bytes) {}
}
