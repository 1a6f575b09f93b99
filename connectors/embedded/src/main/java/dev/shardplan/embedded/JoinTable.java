package dev.shardplan.embedded;

import dev.shardplan.embedded.JoinMatcher.Candidate;
import dev.shardplan.embedded.JoinMatcher.Chain;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Held rows by their {@link HashKey}. Most keys are whole numbers; those are kept unboxed, in an
 * open-addressed table that grows without visiting its rows.
 */
final class JoinTable {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final int FIRST_SLOTS = 16;

  private final Map<Object, Chain> others = new HashMap<>();
  private long[] numbers = new long[FIRST_SLOTS];
  private @Nullable Chain[] chains = new Chain[FIRST_SLOTS];
  private int used;

  boolean isEmpty() {
    return used == 0 && others.isEmpty();
  }

  @Nullable Chain get(Object key) {
    return key instanceof Long number ? chains[slotOf(number)] : others.get(key);
  }

  void add(Object key, Candidate row) {
    if (!(key instanceof Long number)) {
      others.compute(key, (unused, chain) -> new Chain(row, chain));
      return;
    }
    int slot = slotOf(number);
    Chain earlier = chains[slot];
    numbers[slot] = number;
    chains[slot] = new Chain(row, earlier);
    if (earlier == null && ++used > chains.length / 2) {
      grow();
    }
  }

  /** The slot that holds the number, or the free one where it belongs. */
  private int slotOf(long number) {
    int mask = chains.length - 1;
    int slot = (int) ((number * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(mask));
    while (chains[slot] != null && numbers[slot] != number) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    long[] oldNumbers = numbers;
    @Nullable Chain[] oldChains = chains;
    numbers = new long[oldChains.length * 2];
    chains = new Chain[numbers.length];
    for (int old = 0; old < oldChains.length; old++) {
      if (oldChains[old] != null) {
        int slot = slotOf(oldNumbers[old]);
        numbers[slot] = oldNumbers[old];
        chains[slot] = oldChains[old];
      }
    }
  }
}
