package dev.shardplan.optimizer.join;

import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Candidate;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What the search knows of one set of members: its size, and its cheapest plan for each place. */
final class SubJoin {
  /**
   * The cheapest known plan that leaves the rows in one place. It is overwritten by a cheaper one.
   */
  static final class Choice {
    final Place place;
    final @Nullable Choice next;
    double cost = Double.POSITIVE_INFINITY;

    /** For a single member, its plan. For a join, the fields below say how it is made. */
    @Nullable Candidate leaf;

    @Nullable SubJoin left;
    @Nullable SubJoin right;
    @Nullable Place leftAt;
    @Nullable Place rightAt;
    double leftCost;
    double rightCost;
    @Nullable SpreadJoin spread;

    void joins(SubJoin leftInput, Place leftPlace, SubJoin rightInput, Place rightPlace) {
      left = leftInput;
      leftAt = leftPlace;
      right = rightInput;
      rightAt = rightPlace;
      spread = null;
    }

    private Choice(Place place, @Nullable Choice next) {
      this.place = place;
      this.next = next;
    }
  }

  final long members;
  final double rows;
  final double width;
  final boolean isGuess;

  /** A plan that costs more than this cannot be part of the best plan for the block. */
  final double limit;

  /** The head of a short list. */
  @Nullable Choice choices;

  double cheapest = Double.POSITIVE_INFINITY;

  /** By layout number, the least cost of a plan and a send to there; NaN until it is asked. */
  private double[] sentCosts = new double[0];

  SubJoin(long members, double rows, double width, boolean isGuess, double limit) {
    this.members = members;
    this.rows = rows;
    this.width = width;
    this.isGuess = isGuess;
    this.limit = limit;
  }

  @Nullable Choice at(Place place) {
    Choice choice = choices;
    while (choice != null && choice.place != place) {
      choice = choice.next;
    }
    return choice;
  }

  /** The shares of the machines that join two inputs: those of the larger, if its key is skewed. */
  static Spread spreadOf(SubJoin left, Place leftAt, SubJoin right, Place rightAt) {
    if (leftAt.isReplicated || rightAt.isReplicated) {
      return (leftAt.isReplicated ? rightAt : leftAt).layout.spread();
    }
    return (left.rows >= right.rows ? leftAt.loadOf(left.members) : rightAt.loadOf(right.members))
        .layout.spread();
  }

  /** Lowers the cost for a place, and gives the choice in which to record how. */
  Choice improve(Place place, double cost) {
    Choice choice = at(place);
    if (choice == null) {
      choice = new Choice(place, choices);
      choices = choice;
    }
    choice.cost = cost;
    cheapest = Math.min(cheapest, cost);
    return choice;
  }

  /**
   * The least cost of having the rows in a place, by a plan of its own or a send. Ask only when
   * done.
   */
  double costAt(Place place, CostModel model) {
    Choice own = at(place);
    double sent = sentCost(place, model);
    return own != null && own.cost < sent ? own.cost : sent;
  }

  double sentCost(Place target, CostModel model) {
    int number = target.loadOf(members).layoutNumber;
    if (number >= sentCosts.length) {
      int known = sentCosts.length;
      sentCosts = Arrays.copyOf(sentCosts, number + 4);
      Arrays.fill(sentCosts, known, sentCosts.length, Double.NaN);
    }
    if (Double.isNaN(sentCosts[number])) {
      Choice sender = bestSender(target, model);
      sentCosts[number] =
          sender == null ? Double.POSITIVE_INFINITY : costWhenSent(sender, target, model);
    }
    return sentCosts[number];
  }

  /** The plan from which a send to the place is cheapest, or null if there may be no such send. */
  @Nullable Choice bestSender(Place target, CostModel model) {
    if (!target.layout.isReachable() || (isGuess && target.layout.isReplicated())) {
      return null;
    }
    Choice best = null;
    double least = Double.POSITIVE_INFINITY;
    for (Choice choice = choices; choice != null; choice = choice.next) {
      if (choice.cost < least && !choice.place.isReplicated) {
        double cost = costWhenSent(choice, target, model);
        if (cost < least) {
          least = cost;
          best = choice;
        }
      }
    }
    return best;
  }

  private double costWhenSent(Choice choice, Place target, CostModel model) {
    return choice.cost
        + model.send(choice.place.routeTo(target.loadOf(members)), rows, width, Meter.NONE);
  }
}
