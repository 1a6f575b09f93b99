package dev.shardplan.optimizer.join;

import dev.shardplan.cost.PriceFloor;

/**
 * A lower bound on what a plan of the whole block costs beyond a plan of one set: the other
 * members' cheapest plans, one pass of their rows into a join, and the sends that their {@link
 * Camps} need. The sends matter most: where filters leave few rows, plans differ in little else.
 *
 * <p>A plan that ends in no camp, as on a gather site, has one more send than this counts. The
 * bound for the whole block in such a place is therefore minus one send, which lets one limit serve
 * all.
 */
final class LeastRest {
  private final Camps camps;
  private final double send;
  private final long all;
  private final long[] campMembers;
  private final double[] ofMember;
  private final double ofResult;
  private final double perInputRow;

  /** The members that may enter a nested loop, for which the floor does not hold. */
  private final long looped;

  LeastRest(SearchSpace space) {
    PriceFloor floor = space.model.floor();
    camps = new Camps(space);
    campMembers = camps.all();
    all = space.block.all();
    looped = space.step.hasHash ? space.graph.keyless() : all;
    double perCore = 1;
    int singles = 0;
    int peers = Integer.MAX_VALUE;
    for (Place site : space.sites()) {
      perCore = Math.min(perCore, site.perCore);
      singles += site.isSingle ? 1 : 0;
      peers = site.isSingle ? peers : Math.min(peers, site.layout.spread().machines().size());
    }
    send = floor.send() + floor.peer() * (singles > 1 || peers == Integer.MAX_VALUE ? 1 : peers);
    perInputRow = floor.joinInput() * perCore;
    ofResult = looped == 0 ? floor.joinOutput() * perCore * space.estimates.rows(all) : 0;
    ofMember = space.leaves.stream().mapToDouble(leaf -> cheapest(leaf) + entering(leaf)).toArray();
  }

  /** The least that any plan of the block costs. */
  double ofWholeBlock() {
    return ofMembers(all) + ofResult + send * Math.max(0, campMembers.length - 1);
  }

  /** The part of the bound that holds wherever the set's rows are. */
  double of(SubJoin set) {
    double joins = set.members == all ? 0 : entering(set) + ofResult;
    int sends = -1;
    for (long camp : campMembers) {
      sends += (camp & ~set.members) != 0 ? 1 : 0;
    }
    return ofMembers(all & ~set.members) + joins + sends * send;
  }

  double of(SubJoin set, Place place) {
    return of(set) + sendApart(set, place);
  }

  /** The send that the set's own camp needs, if its rows are one. */
  double sendApart(SubJoin set, Place place) {
    return camps.isApart(set.members, place) ? send : 0;
  }

  private double ofMembers(long members) {
    double sum = 0;
    for (long rest = members; rest != 0; rest &= rest - 1) {
      sum += ofMember[Long.numberOfTrailingZeros(rest)];
    }
    return sum;
  }

  private static double cheapest(SubJoin leaf) {
    return leaf.choices().stream().mapToDouble(choice -> choice.cost).min().orElseThrow();
  }

  private double entering(SubJoin set) {
    return (set.members & looped) == 0 ? set.rows * perInputRow : 0;
  }
}
