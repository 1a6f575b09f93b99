package dev.shardplan.optimizer.join;

import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Spread;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The table of the dynamic program, and the step that fills it: given two finished sub-joins, try
 * each way to bring their rows together, and keep the cheapest plan for each useful place.
 *
 * <p>Each input stays where a plan of its own leaves it, or passes one send. The ways are:
 *
 * <ul>
 *   <li>one input stays on a key that the join equates, and the other is, or is hashed to be,
 *       beside it;
 *   <li>both are hashed on all keys, to one of the query's sites, perhaps as a {@link SpreadJoin};
 *   <li>one input stays, and the other is, or is sent to be, on each of its machines;
 *   <li>both are gathered on one of the query's sites.
 * </ul>
 */
final class Memo {
  private final SearchSpace space;
  private final JoinStep step;
  private final CostModel model;
  private final double bound;
  private final SubJoinTable table = new SubJoinTable();
  private final double[] leafCosts;

  /**
   * For the current pair, the last spread and local price with no side, the left or the right
   * copied.
   */
  private final @Nullable Spread[] pricedSpreads = new Spread[3];

  private final double[] prices = new double[3];

  /** A memo that drops whatever cannot be part of a plan within the bound. */
  Memo(SearchSpace space, double bound) {
    this.space = space;
    this.step = space.step;
    this.model = space.model;
    this.bound = bound;
    this.leafCosts = new double[space.leaves.size()];
    for (int member = 0; member < leafCosts.length; member++) {
      table.add(space.leaves.get(member));
      leafCosts[member] = space.leaves.get(member).cheapest;
    }
  }

  /** The sub-join of these members, if it has a plan. */
  @Nullable SubJoin get(long members) {
    SubJoin found = table.get(members);
    return found == null || found.choices == null ? null : found;
  }

  private SubJoin getOrAdd(long members) {
    SubJoin found = table.get(members);
    if (found == null) {
      double limit = bound;
      for (long rest = space.block.all() & ~members;
          rest != 0 && limit < Double.POSITIVE_INFINITY;
          rest &= rest - 1) {
        limit -= leafCosts[Long.numberOfTrailingZeros(rest)];
      }
      found = space.subJoin(members, limit);
      table.add(found);
    }
    return found;
  }

  /** Tries the join of two sub-joins that an edge links, in whichever direction is legal. */
  void join(SubJoin one, SubJoin other) {
    int attached = space.graph.joinOf(one.members, other.members);
    if (attached != JoinGraph.ILLEGAL) {
      join(one, other, attached);
      if (attached == JoinGraph.INNER && !space.shuffleJoins) {
        // Only a right side can be copied, so the two directions differ.
        join(other, one, attached);
      }
      return;
    }
    attached = space.graph.joinOf(other.members, one.members);
    if (attached != JoinGraph.ILLEGAL) {
      join(other, one, attached);
    }
  }

  private void join(SubJoin left, SubJoin right, int attached) {
    SubJoin result = getOrAdd(left.members | right.members);
    if (left.cheapest + right.cheapest > result.limit || result.rows == Double.POSITIVE_INFINITY) {
      return;
    }
    step.pointAt(left, right, attached, result.rows);
    Arrays.fill(pricedSpreads, null);
    if (!space.shuffleJoins) {
      broadcastRight(result, left, right);
      return;
    }
    for (SubJoin.Choice stays = left.choices; stays != null; stays = stays.next) {
      Place beside =
          stays.place.classes.length == 0
              ? null
              : step.across(stays.place, step.leftClasses, step.rightClasses);
      if (beside != null) {
        offer(result, left, stays.place, right, beside, stays.cost, right.costAt(beside, model));
      }
      Place copy = stays.place.onEach();
      if (step.kind != JoinKind.FULL || copy == stays.place) {
        offer(result, left, stays.place, right, copy, stays.cost, right.costAt(copy, model));
      }
    }
    for (SubJoin.Choice stays = right.choices; stays != null; stays = stays.next) {
      Place beside =
          stays.place.classes.length == 0
              ? null
              : step.across(stays.place, step.rightClasses, step.leftClasses);
      if (beside != null) {
        offer(result, left, beside, right, stays.place, left.costAt(beside, model), stays.cost);
      }
      Place copy = stays.place.onEach();
      // A copied left row would be kept, padded or marked once on each machine.
      if (step.kind == JoinKind.INNER || copy == stays.place) {
        offer(result, left, copy, right, stays.place, left.costAt(copy, model), stays.cost);
      }
    }
    for (int i = 0; i < space.shuffles.length && step.keyCount > 0; i++) {
      Place leftAt = space.shuffles[i];
      Place rightAt = leftAt;
      for (int key = 0; key < step.keyCount; key++) {
        leftAt = leftAt.then(step.leftClasses[key]);
        rightAt = rightAt.then(step.rightClasses[key]);
      }
      offer(
          result,
          left,
          leftAt,
          right,
          rightAt,
          left.costAt(leftAt, model),
          right.costAt(rightAt, model));
      if (space.spreadsHeavyKeys && step.keyCount == 1 && step.kind != JoinKind.FULL) {
        offerSpread(result, left, leftAt, right, rightAt, Side.LEFT);
        if (step.kind == JoinKind.INNER) {
          offerSpread(result, left, leftAt, right, rightAt, Side.RIGHT);
        }
      }
    }
    for (Place machine : space.gathers) {
      offer(
          result,
          left,
          machine,
          right,
          machine,
          left.costAt(machine, model),
          right.costAt(machine, model));
    }
  }

  /**
   * The one way of an engine with no shuffle joins: the left stays, and the right is on each of its
   * machines.
   */
  private void broadcastRight(SubJoin result, SubJoin left, SubJoin right) {
    for (SubJoin.Choice stays = left.choices; stays != null; stays = stays.next) {
      Place copy = stays.place.onEach();
      if (step.kind != JoinKind.FULL || copy == stays.place) {
        offer(result, left, stays.place, right, copy, stays.cost, right.costAt(copy, model));
      }
    }
  }

  private void offer(
      SubJoin result,
      SubJoin left,
      Place leftAt,
      SubJoin right,
      Place rightAt,
      double leftCost,
      double rightCost) {
    if (leftCost + rightCost > result.limit) {
      return;
    }
    Side copied = JoinStep.copiedSide(leftAt, rightAt);
    Place place = copied == Side.LEFT ? rightAt : leftAt;
    if (place.isReplicated && step.isVolatile()) {
      return;
    }
    // Rows that a full join pads have a NULL key on every machine.
    offerAt(
        result,
        step.kind == JoinKind.FULL ? place.unkeyed() : place,
        left,
        leftAt,
        right,
        rightAt,
        copied,
        leftCost,
        rightCost);
    if (copied == null && rightAt != leftAt && step.kind == JoinKind.INNER) {
      offerAt(result, rightAt, left, leftAt, right, rightAt, null, leftCost, rightCost);
    }
  }

  private void offerAt(
      SubJoin result,
      Place actual,
      SubJoin left,
      Place leftAt,
      SubJoin right,
      Place rightAt,
      @Nullable Side copied,
      double leftCost,
      double rightCost) {
    double inputsCost = leftCost + rightCost;
    Place place = space.useful(actual, result.members);
    SubJoin.Choice known = result.at(place);
    double toBeat = known == null ? Double.POSITIVE_INFINITY : known.cost;
    if (inputsCost >= toBeat) {
      return;
    }
    double cost = inputsCost + localPrice(SubJoin.spreadOf(left, leftAt, right, rightAt), copied);
    if (cost < toBeat && cost <= result.limit) {
      SubJoin.Choice choice = result.improve(place, cost);
      choice.joins(left, leftAt, right, rightAt);
      choice.leftCost = leftCost;
      choice.rightCost = rightCost;
    }
  }

  private void offerSpread(
      SubJoin result, SubJoin left, Place leftAt, SubJoin right, Place rightAt, Side side) {
    boolean isLeft = side == Side.LEFT;
    SubJoin heavy = isLeft ? left : right;
    SubJoin other = isLeft ? right : left;
    Place heavyAt = isLeft ? leftAt : rightAt;
    if (heavyAt.skewIn(heavy.members) == null) {
      return;
    }
    Place place = leftAt.unkeyed();
    SubJoin.Choice known = result.at(place);
    double toBeat = known == null ? Double.POSITIVE_INFINITY : known.cost;
    double least = heavy.sentCost(heavyAt.root, model) + other.cheapest;
    SpreadJoin spread =
        least >= toBeat || least > result.limit
            ? null
            : SpreadJoin.of(space, side, heavy, heavyAt, other, isLeft ? rightAt : leftAt);
    double cost =
        spread == null
            ? Double.POSITIVE_INFINITY
            : spread.cost() + localPrice(place.layout.spread(), null);
    if (cost < toBeat && cost <= result.limit) {
      SubJoin.Choice choice = result.improve(place, cost);
      choice.joins(left, leftAt, right, rightAt);
      choice.spread = spread;
    }
  }

  private double localPrice(Spread on, @Nullable Side copied) {
    int slot = copied == null ? 0 : copied == Side.LEFT ? 1 : 2;
    if (pricedSpreads[slot] != on) {
      pricedSpreads[slot] = on;
      prices[slot] = step.price(on, copied);
    }
    return prices[slot];
  }
}
