package dev.shardplan.optimizer.distribution;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.function.Supplier;

/**
 * For each candidate that won a choice, those that it beat. A rival gives the same rows in the same
 * distribution, so it can stand in for the winner anywhere. The rivals of a join are many and
 * seldom needed, so they are looked for, and built, only on demand.
 */
public final class Rivals {
  /** A plan that lost, and how much more than the winner it costs. */
  public record Rival(double extraCost, Supplier<Candidate> plan) {}

  private final int wanted;
  private final ListMultimap<Candidate, Supplier<List<Rival>>> sources = ArrayListMultimap.create();
  private final Map<Candidate, List<Rival>> found = new HashMap<>();
  private final List<DoublePredicate> searches = new ArrayList<>();

  public Rivals(int wanted) {
    this.wanted = wanted;
  }

  /** How many of one choice's cheapest options can matter, the winner included. */
  public int wanted() {
    return wanted;
  }

  public void add(Candidate winner, Supplier<List<Rival>> source) {
    sources.put(winner, source);
  }

  /** Records the losers of an operator that has been planned. */
  public void add(Candidates planned) {
    for (Candidate loser : planned.losers()) {
      Candidate winner = planned.in(loser.distribution());
      // A sort may leave its keys in the rows, and the winner's reader then passes them on.
      if (loser.output().columns().containsAll(winner.output().columns())) {
        add(winner, () -> List.of(new Rival(loser.cost() - winner.cost(), () -> loser)));
      }
    }
  }

  /**
   * Records a search that left dear plans out. Given an extra cost, it acts as {@link #widenBy}.
   */
  public void addSearch(DoublePredicate widening) {
    searches.add(widening);
  }

  /**
   * Makes sure that no rival of up to this extra cost is missing, and says whether one may be new.
   */
  public boolean widenBy(double extraCost) {
    boolean hasWidened = false;
    for (DoublePredicate search : searches) {
      hasWidened |= search.test(extraCost);
    }
    if (hasWidened) {
      found.clear();
    }
    return hasWidened;
  }

  public List<Rival> of(Candidate winner) {
    List<Rival> rivals = found.get(winner);
    if (rivals == null) {
      rivals = new ArrayList<>();
      for (Supplier<List<Rival>> source : sources.get(winner)) {
        rivals.addAll(source.get());
      }
      found.put(winner, rivals);
    }
    return rivals;
  }
}
