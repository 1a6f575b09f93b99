package dev.shardplan.optimizer.compare;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import java.util.List;

/**
 * The tables that some rows come from, by which two plans' operators are matched.
 *
 * @param aliases in alphabetical order; one that is read twice is there twice
 */
record Tables(ImmutableList<String> aliases) {
  private static final int MOST_NAMED = 4;

  static Tables of(List<Tables> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : new Tables(ImmutableList.sortedCopyOf(Iterables.concat(mapAll(parts, Tables::aliases))));
  }

  boolean includes(Tables other) {
    return aliases.containsAll(other.aliases) && aliases.size() >= other.aliases.size();
  }

  /** A text that names these tables, which are all of a plan's, in fewer words. */
  String shortenIn(String text) {
    int count = ImmutableSet.copyOf(aliases).size();
    return count > MOST_NAMED ? text.replace(toString(), "all " + count + " tables") : text;
  }

  @Override
  public String toString() {
    List<String> names = ImmutableSet.copyOf(aliases).asList();
    if (names.size() == 1) {
      return aliases.size() == 1 ? names.get(0) : "(" + aliases.size() + " × " + names.get(0) + ")";
    }
    return names.size() <= MOST_NAMED
        ? "(" + String.join(", ", names) + ")"
        : "("
            + String.join(", ", names.subList(0, MOST_NAMED - 1))
            + " and "
            + (names.size() - MOST_NAMED + 1)
            + " more)";
  }
}
