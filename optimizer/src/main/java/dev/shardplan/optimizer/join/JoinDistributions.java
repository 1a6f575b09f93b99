package dev.shardplan.optimizer.join;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.physical.Pricer;
import org.jspecify.annotations.Nullable;

/**
 * The step of the dynamic program: given two finished sub-joins, try each way to bring their rows
 * together. Each input stays where a plan of its own leaves it, or passes one send. The ways are:
 *
 * <ul>
 *   <li>one input stays on a key that the join equates, and the other is, or is hashed to be,
 *       beside it;
 *   <li>one input stays, and the other is, or is sent to be, on each of its machines;
 *   <li>both are hashed on all keys, to one of the query's targets, perhaps as a {@link SkewJoin};
 *   <li>both are gathered on one of the query's targets;
 *   <li>one is a table that is asked for the other's keys: see {@link LookupJoins}.
 * </ul>
 *
 * <p>Nearly every way loses, so each is first held against the plan to beat with only a lower bound
 * for the join itself.
 */
final class JoinDistributions {
  private final SearchSpace space;
  private final JoinStep step;
  private final CostModel model;
  private final JoinHints hints;

  JoinDistributions(SearchSpace space) {
    this.space = space;
    this.step = space.step;
    this.model = space.model;
    this.hints = space.hints;
  }

  /** Tries two sub-joins that may be joined, in whichever direction is legal. */
  void tryAll(SubJoin one, SubJoin other, double rows, PlanSink result) {
    if (rows == Double.POSITIVE_INFINITY) {
      return;
    }
    if (space.graph.joinOf(one.members, other.members) == JoinGraph.ILLEGAL) {
      tryAll(other, one, rows, result);
      return;
    }
    step.pointAt(one, other, rows);
    if ((step.members & space.lookedUp) != 0) {
      space.lookups.tryAll(Side.RIGHT, this, result);
      space.lookups.tryAll(Side.LEFT, this, result);
    }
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

  private void stay(SubJoin staying, SubJoin other, Side side, PlanSink result) {
    for (int i = 0; i < staying.size; i++) {
      MemoDistribution distribution = staying.distributions[i];
      if (distribution.isGatherTarget) {
        continue;
      }
      double cost = staying.toBeat(distribution);
      double room = room(distribution, result) - cost;
      MemoDistribution beside =
          distribution.classBits == 0 ? null : step.beside(distribution, side);
      if (beside != null) {
        double moved = other.costAt(beside, model);
        // Under another name for the key, the result has another plan to beat.
        if (moved < room || beside != distribution) {
          offer(side, distribution, beside, cost + moved, result);
        }
      }
      double copied = other.costAt(distribution.onEach(), model);
      if (copied < room && mayCopy(other, side, distribution)) {
        offer(side, distribution, distribution.onEach(), cost + copied, result);
      }
    }
  }

  /** The one way that is left under a broadcast hint, or to an engine with no shuffle joins. */
  private void onlyCopy(Side side, PlanSink result) {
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
                staying.entries(),
                entry ->
                    !entry.distribution.partitioning.isSingle()
                        && !entry.distribution.isReplicated);
    for (MemoEntry stays : staying.entries()) {
      MemoDistribution distribution = stays.distribution;
      if (mayCopy(other, side, distribution)
          && !(mustSpread && distribution.partitioning.isSingle())) {
        offer(
            side,
            distribution,
            distribution.onEach(),
            stays.cost + other.costAt(distribution.onEach(), model),
            result);
      }
    }
  }

  /** A copied row that the join keeps, pads or marks would come out once on each machine. */
  boolean mayCopy(SubJoin copied, Side stays, MemoDistribution distribution) {
    boolean isSound =
        step.kind == JoinKind.INNER
            || (stays == Side.LEFT && step.kind != JoinKind.FULL)
            || distribution.onEach() == distribution;
    return isSound && !(distribution.onEach().isReplicated && hints.mustNotBroadcast(copied));
  }

  private void shuffle(PlanSink result) {
    // Each combination of keys would be a distribution of its own, and few are of use above the
    // join.
    boolean namesKeys = step.keyCount == 1 || step.hasUsefulKeys();
    for (MemoDistribution target : space.shuffles) {
      MemoDistribution leftAt = namesKeys ? step.onAllKeys(target, Side.LEFT) : target;
      MemoDistribution rightAt = namesKeys ? step.onAllKeys(target, Side.RIGHT) : target;
      double inputs = step.left.costAt(leftAt, model) + step.right.costAt(rightAt, model);
      if (leftAt != rightAt || inputs < room(leftAt, result)) {
        offer(leftAt, rightAt, null, inputs, result);
      }
      if (space.spreadsHeavyKeys && step.keyCount == 1 && step.kind != JoinKind.FULL) {
        trySkewJoin(leftAt, rightAt, Side.LEFT, result);
        if (step.kind == JoinKind.INNER) {
          trySkewJoin(leftAt, rightAt, Side.RIGHT, result);
        }
      }
    }
  }

  private void trySkewJoin(
      MemoDistribution leftAt, MemoDistribution rightAt, Side side, PlanSink result) {
    SubJoin heavy = side == Side.LEFT ? step.left : step.right;
    MemoDistribution heavyAt = side == Side.LEFT ? leftAt : rightAt;
    if (heavyAt.skewIn(heavy.members) == null) {
      return;
    }
    SubJoin other = side == Side.LEFT ? step.right : step.left;
    MemoDistribution distribution = leftAt.unkeyed();
    SkewJoin skewJoin =
        SkewJoin.cheapest(
            space,
            side,
            heavy,
            heavyAt,
            other,
            side == Side.LEFT ? rightAt : leftAt,
            room(distribution, result));
    if (skewJoin != null) {
      double cost = skewJoin.cost() + step.price(distribution.partitioning.spread(), null);
      if (cost < result.toBeat(distribution)) {
        MemoEntry entry = result.improve(distribution, cost);
        entry.joins(step, leftAt, rightAt, null);
        entry.skewJoin = skewJoin;
      }
    }
  }

  private void gather(PlanSink result) {
    for (MemoDistribution machine : space.gathers) {
      double inputs = step.left.costAt(machine, model) + step.right.costAt(machine, model);
      if (inputs < room(machine, result)) {
        offer(machine, machine, null, inputs, result);
      }
    }
  }

  /**
   * What the inputs of a join in this distribution must cost less than, for it to have a chance.
   */
  private double room(MemoDistribution distribution, PlanSink result) {
    return result.toBeat(outcome(distribution)) - step.leastWork * distribution.perCore;
  }

  /** Where the result is. Rows that a full join pads have a NULL key on every machine. */
  private MemoDistribution outcome(MemoDistribution joined) {
    return step.kind == JoinKind.FULL ? joined.unkeyed() : joined.usefulAfter(step.members);
  }

  private void offer(
      Side stays,
      MemoDistribution distribution,
      MemoDistribution otherAt,
      double inputs,
      PlanSink result) {
    offer(
        stays == Side.LEFT ? distribution : otherAt,
        stays == Side.LEFT ? otherAt : distribution,
        stays,
        inputs,
        result);
  }

  private void offer(
      MemoDistribution leftAt,
      MemoDistribution rightAt,
      @Nullable Side stays,
      double inputs,
      PlanSink result) {
    offer(leftAt, rightAt, stays, false, inputs, result);
  }

  /** The cost is that of the whole plan. */
  void offerLookup(
      Side table, MemoDistribution at, MemoDistribution keysAt, double cost, PlanSink result) {
    offer(
        table == Side.LEFT ? at : keysAt,
        table == Side.LEFT ? keysAt : at,
        table,
        true,
        cost,
        result);
  }

  private void offer(
      MemoDistribution leftAt,
      MemoDistribution rightAt,
      @Nullable Side stays,
      boolean isLookup,
      double inputs,
      PlanSink result) {
    Side copied = Pricer.copiedSide(leftAt.partitioning, rightAt.partitioning);
    MemoDistribution joined = copied == Side.LEFT ? rightAt : leftAt;
    if (joined.isReplicated && step.isVolatile()) {
      return;
    }
    boolean hasTwoNames = copied == null && rightAt != leftAt && step.kind == JoinKind.INNER;
    for (int name = 0; name < (hasTwoNames ? 2 : 1); name++) {
      MemoDistribution distribution = outcome(name == 0 ? joined : rightAt);
      double toBeat = result.toBeat(distribution);
      double cost =
          isLookup || inputs >= toBeat
              ? inputs
              : inputs + step.price(step.spreadAt(leftAt, rightAt), copied);
      if (cost < toBeat) {
        MemoEntry entry = result.improve(distribution, cost);
        entry.joins(step, leftAt, rightAt, stays);
        entry.isLookup = isLookup;
      }
    }
  }
}
