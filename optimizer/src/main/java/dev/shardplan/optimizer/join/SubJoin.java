package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the search knows of one set of members: its size, and its cheapest plan for each place.
 *
 * <p>The search reads costs some hundred times as often as it improves one, and waits mostly for
 * memory. So the costs lie side by side in one array, apart from the choices that explain them.
 */
final class SubJoin implements Standings {
  private static final double NEVER = Double.POSITIVE_INFINITY;

  final long members;
  final double rows;
  final double width;
  final boolean isGuess;

  /** See {@link JoinKeys#openClasses}. */
  final long openClasses;

  /** The places that have a plan, and those plans. The first {@link #size} are in use. */
  Place[] places = new Place[4];

  Choice[] choices = new Choice[4];
  int size;

  /**
   * Two for each place's number: that of its own plan, and {@link #costAt} if it has been asked.
   */
  private double[] costs;

  private boolean hasBeenAsked;

  /** See {@link Memo#planned}. */
  @Nullable SubJoin nextPlanned;

  /** The last pass of the exact search in which the set sought partners. */
  @Nullable ExactOrder lastPass;

  /** See {@link DeepeningSearch#isDue}; not a number if the plans have changed since. */
  double prospect = Double.NaN;

  SubJoin(
      long members,
      double rows,
      double width,
      boolean isGuess,
      long openClasses,
      int expectedPlaces) {
    this.openClasses = openClasses;
    this.members = members;
    this.rows = rows;
    this.width = width;
    this.isGuess = isGuess;
    this.costs = new double[2 * expectedPlaces];
    Arrays.fill(costs, NEVER);
  }

  List<Choice> choices() {
    return Arrays.asList(choices).subList(0, size);
  }

  @Nullable Choice at(Place place) {
    for (int i = 0; i < size; i++) {
      if (places[i] == place) {
        return choices[i];
      }
    }
    return null;
  }

  /** The cost of the plan that leaves the rows in the place, or infinity. */
  @Override
  public double toBeat(Place place) {
    int slot = 2 * place.number;
    return slot < costs.length ? costs[slot] : NEVER;
  }

  @Override
  public Choice improve(Place place, double cost) {
    // Only a search that comes back to a set improves one that has already been an input.
    for (int slot = 1; hasBeenAsked && slot < costs.length; slot += 2) {
      costs[slot] = NEVER;
    }
    hasBeenAsked = false;
    remember(2 * place.numbered(), cost);
    Choice choice = at(place);
    if (choice == null) {
      if (size == places.length) {
        places = Arrays.copyOf(places, 2 * size);
        choices = Arrays.copyOf(choices, 2 * size);
      }
      choice = new Choice(place, cost);
      places[size] = place;
      choices[size++] = choice;
    }
    choice.cost = cost;
    choice.isNew = true;
    prospect = Double.NaN;
    return choice;
  }

  private void remember(int slot, double cost) {
    int known = costs.length;
    if (slot >= known) {
      costs = Arrays.copyOf(costs, (slot | 7) + 1);
      Arrays.fill(costs, known, costs.length, NEVER);
    }
    costs[slot] = cost;
  }

  /** The least cost of having the rows in a place, by a plan of its own or a send. */
  double costAt(Place place, CostModel model) {
    int slot = 2 * place.number + 1;
    return slot < costs.length && costs[slot] != NEVER ? costs[slot] : findCostAt(place, model);
  }

  private double findCostAt(Place place, CostModel model) {
    double sent;
    if (place != place.root && place.loadOf(members) == place) {
      sent = costAt(place.root, model);
    } else {
      Choice sender = bestSender(place, model);
      sent = sender == null ? NEVER : costWhenSent(sender, place, model);
    }
    double cost = Math.min(toBeat(place), sent);
    if (place == place.root || place.number != Place.UNNUMBERED) {
      remember(2 * place.numbered() + 1, cost);
      hasBeenAsked = true;
    }
    return cost;
  }

  /** The plan from which the rows get to the place most cheaply: its own, or one to send from. */
  Choice source(Place place, CostModel model) {
    Choice own = at(place);
    return own != null && own.cost <= costAt(place, model)
        ? own
        : requireNonNull(bestSender(place, model));
  }

  /** The plan from which a send to the place is cheapest, or null if there may be no such send. */
  @Nullable Choice bestSender(Place target, CostModel model) {
    Choice best = null;
    double least = NEVER;
    for (int i = 0; i < size; i++) {
      double cost = choices[i].cost < least ? costWhenSent(choices[i], target, model) : NEVER;
      if (cost < least) {
        least = cost;
        best = choices[i];
      }
    }
    return best;
  }

  /** The cost of a plan and a send on top of it; infinite if there may be no such send. */
  double costWhenSent(Choice choice, Place target, CostModel model) {
    return choice.place.isReplicated || !target.isReachable || (isGuess && target.isReplicated)
        ? NEVER
        : choice.cost
            + model.send(choice.place.routeTo(target.loadOf(members)), rows, width, Meter.NONE);
  }
}
