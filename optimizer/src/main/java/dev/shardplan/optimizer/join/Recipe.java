package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.CostModel;
import org.jspecify.annotations.Nullable;

/**
 * One join of a plan, with nothing left open: where each input's own plan leaves it, and where it
 * is joined. An input whose two places differ is sent.
 */
record Recipe(
    SubJoin left,
    Choice leftFrom,
    Place leftAt,
    SubJoin right,
    Choice rightFrom,
    Place rightAt,
    @Nullable SpreadJoin spread) {
  /** The cheapest recipe for a choice. It leaves the step pointing at the join. */
  static Recipe of(Choice choice, double rows, SearchSpace space) {
    SubJoin left = requireNonNull(choice.left);
    SubJoin right = requireNonNull(choice.right);
    space.step.pointAt(left, right, rows);
    Place leftAt = named(requireNonNull(choice.leftAt), Side.LEFT, space.step);
    Place rightAt = named(requireNonNull(choice.rightAt), Side.RIGHT, space.step);
    SpreadJoin spread = choice.spread;
    if (spread != null) {
      return new Recipe(
          left,
          spread.sender(Side.LEFT),
          leftAt,
          right,
          spread.sender(Side.RIGHT),
          rightAt,
          spread);
    }
    return new Recipe(
        left,
        choice.stays == Side.LEFT
            ? requireNonNull(left.at(leftAt))
            : left.source(leftAt, space.model),
        leftAt,
        right,
        choice.stays == Side.RIGHT
            ? requireNonNull(right.at(rightAt))
            : right.source(rightAt, space.model),
        rightAt,
        null);
  }

  private static Place named(Place place, Side side, JoinStep step) {
    return place == place.root && place.layout.isKeyed() ? step.onAllKeys(place, side) : place;
  }

  Recipe from(Choice otherLeft, Choice otherRight) {
    return new Recipe(left, otherLeft, leftAt, right, otherRight, rightAt, spread);
  }

  /** The cost of both inputs where they are joined. */
  double inputsCost(CostModel model) {
    return spread != null
        ? spread.cost()
        : cost(left, leftFrom, leftAt, model) + cost(right, rightFrom, rightAt, model);
  }

  private static double cost(SubJoin input, Choice from, Place at, CostModel model) {
    return from.place == at ? from.cost : input.costWhenSent(from, at, model);
  }
}
