package dev.shardplan.optimizer.join;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.CostModel;
import org.jspecify.annotations.Nullable;

/**
 * The step of the dynamic program: given two finished sub-joins, try each way to bring their rows
 * together. Each input stays where a plan of its own leaves it, or passes one send. The ways are:
 *
 * <ul>
 *   <li>one input stays on a key that the join equates, and the other is, or is hashed to be,
 *       beside it;
 *   <li>one input stays, and the other is, or is sent to be, on each of its machines;
 *   <li>both are hashed on all keys, to one of the query's sites, perhaps as a {@link SpreadJoin};
 *   <li>both are gathered on one of the query's sites.
 * </ul>
 *
 * <p>Nearly every way loses, so each is first held against the plan to beat with only a lower bound
 * for the join itself.
 */
final class Meetings {
  private final SearchSpace space;
  private final JoinStep step;
  private final CostModel model;
  private final JoinHints hints;

  Meetings(SearchSpace space) {
    this.space = space;
    this.step = space.step;
    this.model = space.model;
    this.hints = space.hints;
  }

  /** Tries two sub-joins that may be joined, in whichever direction is legal. */
  void tryAll(SubJoin one, SubJoin other, double rows, Standings result) {
    if (rows == Double.POSITIVE_INFINITY) {
      return;
    }
    if (space.graph.joinOf(one.members, other.members) == JoinGraph.ILLEGAL) {
      tryAll(other, one, rows, result);
      return;
    }
    step.pointAt(one, other, rows);
    if (!space.shuffleJoins) {
      // Only a right side can be copied, so the two directions differ.
      onlyCopy(Side.LEFT, result);
      if (step.kind == JoinKind.INNER) {
        step.pointAt(other, one, rows);
        onlyCopy(Side.LEFT, result);
      }
    } else if (hints.mustBroadcast(one) || hints.mustBroadcast(other)) {
      onlyCopy(Side.LEFT, result);
      onlyCopy(Side.RIGHT, result);
    } else {
      stay(one, other, Side.LEFT, result);
      stay(other, one, Side.RIGHT, result);
      if (step.keyCount > 0) {
        shuffle(result);
      }
      gather(result);
    }
  }

  private void stay(SubJoin staying, SubJoin other, Side side, Standings result) {
    for (int i = 0; i < staying.size; i++) {
      Place place = staying.places[i];
      if (place.isGatherSite) {
        continue;
      }
      double cost = staying.toBeat(place);
      double room = room(place, result) - cost;
      Place beside = place.classBits == 0 ? null : step.beside(place, side);
      if (beside != null) {
        double moved = other.costAt(beside, model);
        // Under another name for the key, the result has another plan to beat.
        if (moved < room || beside != place) {
          offer(side, place, beside, cost + moved, result);
        }
      }
      double copied = other.costAt(place.onEach(), model);
      if (copied < room && mayCopy(other, side, place)) {
        offer(side, place, place.onEach(), cost + copied, result);
      }
    }
  }

  /** The one way that is left under a broadcast hint, or to an engine with no shuffle joins. */
  private void onlyCopy(Side side, Standings result) {
    SubJoin staying = side == Side.LEFT ? step.left : step.right;
    SubJoin other = side == Side.LEFT ? step.right : step.left;
    boolean isHinted = hints.mustBroadcast(other);
    if (!isHinted && hints.mustBroadcast(staying)) {
      return;
    }
    // Joining on one machine would evade the hint.
    boolean mustSpread =
        isHinted
            && Iterables.any(
                staying.choices(),
                choice -> !choice.place.layout.isSingle() && !choice.place.isReplicated);
    for (Choice stays : staying.choices()) {
      Place place = stays.place;
      if (mayCopy(other, side, place) && !(mustSpread && place.layout.isSingle())) {
        offer(
            side, place, place.onEach(), stays.cost + other.costAt(place.onEach(), model), result);
      }
    }
  }

  /** A copied row that the join keeps, pads or marks would come out once on each machine. */
  private boolean mayCopy(SubJoin copied, Side stays, Place place) {
    boolean isSound =
        step.kind == JoinKind.INNER
            || (stays == Side.LEFT && step.kind != JoinKind.FULL)
            || place.onEach() == place;
    return isSound && !(place.onEach().isReplicated && hints.mustNotBroadcast(copied));
  }

  private void shuffle(Standings result) {
    // Each combination of keys would be a place of its own, and few are of use above the join.
    boolean namesKeys = step.keyCount == 1 || step.hasUsefulKeys();
    for (Place site : space.shuffles) {
      Place leftAt = namesKeys ? step.onAllKeys(site, Side.LEFT) : site;
      Place rightAt = namesKeys ? step.onAllKeys(site, Side.RIGHT) : site;
      double inputs = step.left.costAt(leftAt, model) + step.right.costAt(rightAt, model);
      if (leftAt != rightAt || inputs < room(leftAt, result)) {
        offer(leftAt, rightAt, null, inputs, result);
      }
      if (space.spreadsHeavyKeys && step.keyCount == 1 && step.kind != JoinKind.FULL) {
        spread(leftAt, rightAt, Side.LEFT, result);
        if (step.kind == JoinKind.INNER) {
          spread(leftAt, rightAt, Side.RIGHT, result);
        }
      }
    }
  }

  private void spread(Place leftAt, Place rightAt, Side side, Standings result) {
    SubJoin heavy = side == Side.LEFT ? step.left : step.right;
    Place heavyAt = side == Side.LEFT ? leftAt : rightAt;
    if (heavyAt.skewIn(heavy.members) == null) {
      return;
    }
    SubJoin other = side == Side.LEFT ? step.right : step.left;
    Place place = leftAt.unkeyed();
    SpreadJoin spread =
        SpreadJoin.cheapest(
            space,
            side,
            heavy,
            heavyAt,
            other,
            side == Side.LEFT ? rightAt : leftAt,
            room(place, result));
    if (spread != null) {
      double cost = spread.cost() + step.price(place.layout.spread(), null);
      if (cost < result.toBeat(place)) {
        Choice choice = result.improve(place, cost);
        choice.joins(step, leftAt, rightAt, null);
        choice.spread = spread;
      }
    }
  }

  private void gather(Standings result) {
    for (Place machine : space.gathers) {
      double inputs = step.left.costAt(machine, model) + step.right.costAt(machine, model);
      if (inputs < room(machine, result)) {
        offer(machine, machine, null, inputs, result);
      }
    }
  }

  /** What the inputs of a join in this place must cost less than, for it to have a chance. */
  private double room(Place place, Standings result) {
    return result.toBeat(outcome(place)) - step.leastWork * place.perCore;
  }

  /** Where the result is. Rows that a full join pads have a NULL key on every machine. */
  private Place outcome(Place joined) {
    return step.kind == JoinKind.FULL ? joined.unkeyed() : joined.usefulAfter(step.members);
  }

  private void offer(Side stays, Place place, Place otherAt, double inputs, Standings result) {
    offer(
        stays == Side.LEFT ? place : otherAt,
        stays == Side.LEFT ? otherAt : place,
        stays,
        inputs,
        result);
  }

  private void offer(
      Place leftAt, Place rightAt, @Nullable Side stays, double inputs, Standings result) {
    Side copied = JoinStep.copiedSide(leftAt, rightAt);
    Place joined = copied == Side.LEFT ? rightAt : leftAt;
    if (joined.isReplicated && step.isVolatile()) {
      return;
    }
    boolean hasTwoNames = copied == null && rightAt != leftAt && step.kind == JoinKind.INNER;
    for (int name = 0; name < (hasTwoNames ? 2 : 1); name++) {
      Place place = outcome(name == 0 ? joined : rightAt);
      double toBeat = result.toBeat(place);
      double cost =
          inputs < toBeat ? inputs + step.price(step.spreadAt(leftAt, rightAt), copied) : toBeat;
      if (cost < toBeat) {
        result.improve(place, cost).joins(step, leftAt, rightAt, stays);
      }
    }
  }
}
