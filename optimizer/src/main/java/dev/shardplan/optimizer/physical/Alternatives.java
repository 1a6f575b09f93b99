package dev.shardplan.optimizer.physical;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.function.Supplier;

/**
 * For each candidate that won a choice, those that it beat. An alternative gives the same rows in
 * the same distribution, so it can stand in for the winner anywhere. The alternatives of a join are
 * many and seldom needed, so they are looked for, and built, only on demand.
 */
public final class Alternatives {
  /** A plan that lost, and how much more than the winner it costs. */
  public record Alternative(double extraCost, Supplier<Candidate> plan) {}

  private final int wanted;
  private final ListMultimap<Candidate, Supplier<List<Alternative>>> sources =
      ArrayListMultimap.create();
  private final Map<Candidate, List<Alternative>> found = new HashMap<>();
  private final List<DoublePredicate> searches = new ArrayList<>();

  public Alternatives(int wanted) {
    this.wanted = wanted;
  }

  /** How many of one choice's cheapest options can matter, the winner included. */
  public int wanted() {
    return wanted;
  }

  public void add(Candidate winner, Supplier<List<Alternative>> source) {
    sources.put(winner, source);
  }

  /** Records the losers of an operator that has been planned. */
  public void add(Candidates planned) {
    for (Candidate loser : planned.losers()) {
      Candidate winner = planned.in(loser.distribution());
      // A sort may leave its keys in the rows, and the winner's reader then passes them on, or
      // relies on their order.
      if (loser.output().columns().containsAll(winner.output().columns())
          && WantedOrder.exactly(winner.order()).isMetBy(loser.order())) {
        add(winner, () -> List.of(new Alternative(loser.cost() - winner.cost(), () -> loser)));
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
   * Makes sure that no alternative of up to this extra cost is missing, and says whether one may be
   * new.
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

  public List<Alternative> of(Candidate winner) {
    List<Alternative> alternatives = found.get(winner);
    if (alternatives == null) {
      alternatives = new ArrayList<>();
      for (Supplier<List<Alternative>> source : sources.get(winner)) {
        alternatives.addAll(source.get());
      }
      found.put(winner, alternatives);
    }
    return alternatives;
  }
}
