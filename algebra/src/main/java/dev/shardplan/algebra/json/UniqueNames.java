package dev.shardplan.algebra.json;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.Names;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Hands out names that differ from each other in more than letter case. */
public final class UniqueNames {
  private final Set<String> taken = new HashSet<>();
  private final Map<String, Integer> lastNumbers = new HashMap<>();

  /** No name is taken yet. */
  public UniqueNames() {}

  /** The name itself if it is free, and else with the next free number, as in {@code sum_2}. */
  @CanIgnoreReturnValue
  public String claim(String wanted) {
    String name = wanted;
    while (!taken.add(Names.fold(name))) {
      name = wanted + "_" + lastNumbers.merge(Names.fold(wanted), 2, (last, unused) -> last + 1);
    }
    return name;
  }
}
