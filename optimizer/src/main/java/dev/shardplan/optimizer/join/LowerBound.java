package dev.shardplan.optimizer.join;

import dev.shardplan.cost.PriceFloor;

/**
 * A lower bound on what a plan of the whole block costs beyond a plan of one set: the other
 * members' cheapest plans, one pass of their rows into a join, and the sends that their {@link
 * ColocationGroups} need. The sends matter most: where filters leave few rows, plans differ in
 * little else.
 *
 * <p>A plan that ends in no group, as on a gather target, has one more send than this counts. The
 * bound for the whole block in such a distribution is therefore minus one send, which lets one
 * limit serve all.
 */
final class LowerBound {
  private final ColocationGroups groups;
  private final double send;
  private final long all;
  private final long[] groupMembers;
  private final double[] ofMember;
  private final double ofResult;
  private final double perInputRow;

  private final long lookedUp;

  /** The members that may enter a nested loop or a lookup, for which the floor does not hold. */
  private final long looped;

  LowerBound(SearchSpace space) {
    PriceFloor floor = space.model.floor();
    groups = new ColocationGroups(space);
    groupMembers = groups.all();
    all = space.block.all();
    lookedUp = space.lookedUp;
    looped = space.step.hasHash && lookedUp == 0 ? space.graph.keyless() : all;
    double perCore = 1;
    int singles = 0;
    int peers = Integer.MAX_VALUE;
    for (MemoDistribution target : space.targets()) {
      perCore = Math.min(perCore, target.perCore);
      singles += target.isSingle ? 1 : 0;
      peers =
          target.isSingle ? peers : Math.min(peers, target.partitioning.spread().machines().size());
    }
    send = floor.send() + floor.peer() * (singles > 1 || peers == Integer.MAX_VALUE ? 1 : peers);
    perInputRow = floor.joinInput() * perCore;
    ofResult = looped == 0 ? floor.joinOutput() * perCore * space.estimates.rows(all) : 0;
    ofMember =
        space.leaves.stream()
            .mapToDouble(leaf -> mayGoUnread(leaf) ? 0 : cheapest(leaf) + entering(leaf))
            .toArray();
  }

  /** Whether the set is one table that may be looked up, so that its own plans bound nothing. */
  boolean mayGoUnread(SubJoin set) {
    return (set.members & lookedUp) != 0 && Long.bitCount(set.members) == 1;
  }

  /** The least that any plan of the block costs. */
  double ofWholeBlock() {
    return ofMembers(all) + ofResult + send * Math.max(0, groupMembers.length - 1);
  }

  /** The part of the bound that holds wherever the set's rows are. */
  double of(SubJoin set) {
    double joins = set.members == all ? 0 : entering(set) + ofResult;
    int sends = -1;
    for (long group : groupMembers) {
      sends += (group & ~set.members) != 0 ? 1 : 0;
    }
    return ofMembers(all & ~set.members) + joins + sends * send;
  }

  double of(SubJoin set, MemoDistribution distribution) {
    return of(set) + sendApart(set, distribution);
  }

  /** The send that the set's own group needs, if its rows are one. */
  double sendApart(SubJoin set, MemoDistribution distribution) {
    return groups.isApart(set.members, distribution) ? send : 0;
  }

  private double ofMembers(long members) {
    double sum = 0;
    for (long rest = members; rest != 0; rest &= rest - 1) {
      sum += ofMember[Long.numberOfTrailingZeros(rest)];
    }
    return sum;
  }

  private static double cheapest(SubJoin leaf) {
    return leaf.entries().stream().mapToDouble(entry -> entry.cost).min().orElseThrow();
  }

  private double entering(SubJoin set) {
    return (set.members & looped) == 0 ? set.rows * perInputRow : 0;
  }
}
