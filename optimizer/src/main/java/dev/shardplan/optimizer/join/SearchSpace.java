package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Planning;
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
  final boolean shuffleJoins;
  final Place[] shuffles;
  final Place[] gathers;
  final List<SubJoin> leaves = new ArrayList<>();

  final boolean spreadsHeavyKeys;

  private final Place.Places places;
  private final long guessed;

  SearchSpace(FlatJoins flat, List<Candidates> members, Set<Column> needed, Planning planning) {

    this.model = planning.model();
    this.shuffleJoins = planning.engine().shuffleJoins();
    List<JoinBlock.Member> described = new ArrayList<>();
    long guesses = 0;
    for (int i = 0; i < members.size(); i++) {
      described.add(
          new JoinBlock.Member(
              flat.parts().get(i).node(),
              members.get(i).estimate(),
              flat.parts().get(i).attachment()));
      guesses |= members.get(i).estimate().isGuess() ? 1L << i : 0;
    }
    guessed = guesses;
    block = new JoinBlock(described, flat.conjuncts());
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
    int machines = planning.topology().cluster().machines().size();
    places =
        new Place.Places(
            keys,
            planning.sites().gathers(),
            number -> Skew.of(keys.expressions(number), block, machines));
    shuffles = mapAll(planning.sites().shuffles(), places::of).toArray(new Place[0]);
    gathers = mapAll(planning.sites().gathers(), places::of).toArray(new Place[0]);
    for (int i = 0; i < members.size(); i++) {
      SubJoin leaf = subJoin(1L << i);
      for (Candidate candidate : members.get(i).all()) {
        addLeafPlan(leaf, candidate, places.of(candidate.layout()));
      }
      leaves.add(leaf);
    }
  }

  /**
   * Records the plan under each place that it can be said to be in: a key may have several names.
   */
  private void addLeafPlan(SubJoin leaf, Candidate candidate, Place prefix) {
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
    Place place = prefix.usefulAfter(leaf.members);
    if (leaf.at(place) == null || candidate.cost() < leaf.toBeat(place)) {
      leaf.improve(place, candidate.cost()).plan = candidate;
    }
  }

  int layoutCount() {
    return places.layoutCount();
  }

  /** A place on each layout in which rows can be joined. */
  ImmutableSet<Place> sites() {
    ImmutableSet.Builder<Place> sites = ImmutableSet.<Place>builder().add(shuffles).add(gathers);
    leaves.forEach(leaf -> leaf.choices().forEach(choice -> sites.add(choice.place.root)));
    return sites.build();
  }

  SubJoin subJoin(long members) {
    return new SubJoin(
        members,
        estimates.rows(members),
        carried.width(members),
        (members & guessed) != 0,
        keys.openClasses(members),
        places.numbered());
  }
}
