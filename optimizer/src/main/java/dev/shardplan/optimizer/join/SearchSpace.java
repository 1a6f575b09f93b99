package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.Pricer;
import dev.shardplan.optimizer.physical.Skews;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** All that is fixed while one block is searched, in the form in which the search reads it. */
final class SearchSpace {
  final JoinBlock block;
  final JoinEstimates estimates;
  final JoinKeys keys;
  final JoinGraph graph;
  final CarriedColumns carried;
  final JoinStep step;
  final JoinHints hints;
  final CostModel model;
  final Pricer pricer;
  final Skews skews;
  final boolean shuffleJoins;
  final MemoDistribution[] shuffles;
  final MemoDistribution[] gathers;
  final List<SubJoin> leaves = new ArrayList<>();

  final boolean spreadsHeavyKeys;
  final LookupJoins lookups;

  /** The members that a join may ask for keys, and so need not read. */
  final long lookedUp;

  private final MemoDistribution.Interner distributions;
  private final long guessed;

  SearchSpace(
      FlatJoins flat, List<Candidates> members, Set<Column> needed, PlanningContext planning) {

    this.model = planning.model();
    this.pricer = planning.pricer();
    this.shuffleJoins = planning.engine().shuffleJoins();

    long guesses = 0;
    for (int i = 0; i < members.size(); i++) {

      guesses |= members.get(i).estimate().isGuess() ? 1L << i : 0;
    }
    guessed = guesses;
    block = flat.block(mapAll(members, Candidates::estimate));
    estimates = planning.estimate(block);
    keys = new JoinKeys(block, needed);
    graph = new JoinGraph(block, keys, flat.parts());
    hints = new JoinHints(flat.parts(), planning.settings().hints());
    hints.restrict(graph);
    carried =
        new CarriedColumns(
            block, mapAll(members, member -> member.all().get(0).output().columns()), needed);
    step = new JoinStep(block, keys, graph, model, planning.engine());
    spreadsHeavyKeys = planning.engine().skewJoins();
    skews = new Skews(block, planning.topology().cluster().machines().size());
    distributions =
        new MemoDistribution.Interner(
            keys,
            planning.targets().gathers(),
            number -> skews.of(keys.expressions(number).get(0)));
    shuffles =
        mapAll(planning.targets().shuffles(), distributions::of).toArray(new MemoDistribution[0]);
    gathers =
        mapAll(planning.targets().gathers(), distributions::of).toArray(new MemoDistribution[0]);
    for (int i = 0; i < members.size(); i++) {
      SubJoin leaf = subJoin(1L << i);
      for (Candidate candidate : members.get(i).all()) {
        addLeafPlan(leaf, candidate, distributions.of(candidate.partitioning()));
      }
      leaves.add(leaf);
    }
    lookedUp = shuffleJoins ? LookupJoins.among(leaves) : 0;
    lookups = new LookupJoins(this);
  }

  /**
   * Records the plan under each distribution that it can be said to be in: a key may have several
   * names.
   */
  private void addLeafPlan(SubJoin leaf, Candidate candidate, MemoDistribution prefix) {
    List<ImmutableSet<Column>> key = candidate.distribution().keys();
    if (prefix.classes.length < key.size()) {
      // The names of a long key would multiply, so only its first parts get all of theirs.
      for (Column column :
          Iterables.limit(
              key.get(prefix.classes.length), prefix.classes.length < 3 ? Integer.MAX_VALUE : 1)) {
        addLeafPlan(leaf, candidate, prefix.then(keys.classOf(column)));
      }
      return;
    }
    MemoDistribution distribution = prefix.usefulAfter(leaf.members);
    if (leaf.at(distribution) == null || candidate.cost() < leaf.toBeat(distribution)) {
      leaf.improve(distribution, candidate.cost()).plan = candidate;
    }
  }

  int partitioningCount() {
    return distributions.partitioningCount();
  }

  /** A distribution on each partitioning in which rows can be joined. */
  ImmutableSet<MemoDistribution> targets() {
    ImmutableSet.Builder<MemoDistribution> targets =
        ImmutableSet.<MemoDistribution>builder().add(shuffles).add(gathers);
    leaves.forEach(leaf -> leaf.entries().forEach(entry -> targets.add(entry.distribution.root)));
    return targets.build();
  }

  SubJoin subJoin(long members) {
    return new SubJoin(
        members,
        estimates.rows(members),
        carried.width(members),
        (members & guessed) != 0,
        keys.openClasses(members),
        distributions.numbered());
  }
}
