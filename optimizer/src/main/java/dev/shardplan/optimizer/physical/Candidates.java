package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Ordering;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Distribution;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cheapest known way to compute one logical operator in each distribution. */
public final class Candidates {
  private static final double ROUNDING = 1e-9;

  private final RelationEstimate estimate;
  private final List<Candidate> all = new ArrayList<>(4);
  private final List<Candidate> losers = new ArrayList<>();

  public Candidates(RelationEstimate estimate) {
    this.estimate = estimate;
  }

  public RelationEstimate estimate() {
    return estimate;
  }

  /** Keeps the candidate, unless an earlier one of its distribution costs no more. */
  public void offer(Candidate candidate) {
    int known = indexOf(candidate.distribution());
    if (known < 0) {
      all.add(candidate);
    } else {
      losers.add(candidate.cost() < all.get(known).cost() ? all.set(known, candidate) : candidate);
    }
  }

  /** Offers a plan that relies on an order in place of a plain one, if it is surely cheaper. */
  public void offer(Candidate plain, @Nullable Candidate sorted) {
    offer(sorted != null && sorted.cost() < plain.cost() * (1 - ROUNDING) ? sorted : plain);
  }

  private int indexOf(Distribution distribution) {
    int index = all.size() - 1;
    while (index >= 0 && !all.get(index).distribution().equals(distribution)) {
      index--;
    }
    return index;
  }

  public List<Candidate> all() {
    return all;
  }

  /** The cheapest so many, and the cheapest that holds each row once. */
  public Candidates trimmedTo(int most) {
    Candidates trimmed = new Candidates(estimate);
    trimmed.all.addAll(
        ImmutableSet.copyOf(
            concat(
                List.of(cheapest()),
                Ordering.from(Comparator.comparingDouble(Candidate::cost))
                    .sortedCopy(all)
                    .subList(0, Math.min(most, all.size())))));
    return trimmed;
  }

  /** Those that were offered and beaten. */
  List<Candidate> losers() {
    return losers;
  }

  Candidate in(Distribution distribution) {
    return all.get(indexOf(distribution));
  }

  /** Those that hold each row once. There is always one. */
  public List<Candidate> unreplicated() {
    return keepIf(all, candidate -> !candidate.partitioning().isReplicated());
  }

  /** The cheapest that holds each row once. */
  public Candidate cheapest() {
    return Collections.min(unreplicated(), Comparator.comparingDouble(Candidate::cost));
  }
}
