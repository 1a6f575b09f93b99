package dev.shardplan.optimizer.join;

import dev.shardplan.optimizer.search.Trace;
import org.jspecify.annotations.Nullable;

/**
 * The table of the dynamic program. Any order of {@link #join} calls leaves valid plans in it, so
 * several searches can add to one memo, and a search can stop at any time.
 */
final class Memo {
  private final SearchSpace space;
  private final JoinDistributions joins;
  private final SubJoinTable table;
  private final @Nullable SubJoin[] chains;
  private long pairs;

  Memo(SearchSpace space, long expectedPairs) {
    this.space = space;
    this.joins = new JoinDistributions(space);
    this.table = new SubJoinTable(space.leaves.size(), expectedPairs);
    this.chains = new SubJoin[space.leaves.size() * space.leaves.size()];
    space.leaves.forEach(table::add);
    space.leaves.forEach(this::chain);
  }

  /** The sub-join of these members, if it has a plan. */
  @Nullable SubJoin get(long members) {
    SubJoin found = table.get(members);
    return found == null || found.size == 0 ? null : found;
  }

  /** The head of the chain of sub-joins that have a plan, this first member and this size. */
  @Nullable SubJoin planned(int first, int size) {
    return chains[chainOf(first, size)];
  }

  private int chainOf(int first, int size) {
    return first * space.leaves.size() + size - 1;
  }

  private void chain(SubJoin set) {
    int chain = chainOf(Long.numberOfTrailingZeros(set.members), Long.bitCount(set.members));
    set.nextPlanned = chains[chain];
    chains[chain] = set;
  }

  /** Tries the join of two sub-joins that an edge links, if it is legal in either direction. */
  void join(SubJoin one, SubJoin other) {
    if (space.graph.allows(one.members, other.members)) {
      SubJoin result = table.get(one.members | other.members);
      if (result == null) {
        result = space.subJoin(one.members | other.members);
        table.add(result);
      }
      pairs++;
      boolean hadNoPlan = result.size == 0;
      joins.tryAll(one, other, result.rows, result);
      if (hadNoPlan && result.size > 0) {
        chain(result);
      }
    }
  }

  /** Offers every plan of a sub-join again, from each pair of known sets that it splits into. */
  void replay(SubJoin result, PlanSink sink) {
    long first = Long.lowestOneBit(result.members);
    for (SubJoin one : table.all()) {
      if ((one.members & ~result.members) == 0 && (one.members & first) != 0 && one != result) {
        SubJoin other = get(result.members & ~one.members);
        if (other != null && space.graph.canJoin(one.members, other.members)) {
          joins.tryAll(one, other, result.rows, sink);
        }
      }
    }
  }

  Trace.JoinSearch summary(Trace.Method method) {
    int members = space.leaves.size();
    return new Trace.JoinSearch(members, method, table.all().size() - members, pairs);
  }
}
