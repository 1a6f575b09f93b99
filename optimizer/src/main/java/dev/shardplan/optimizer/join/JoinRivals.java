package dev.shardplan.optimizer.join;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.physical.Operator.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The plans that lost to one choice of the memo. The search keeps no losers, so they are found by
 * offering the sub-join's plans again, and keeping several instead of one.
 */
final class JoinRivals implements Standings {
  /** A recipe, and the cost of its whole plan. */
  record Priced(Recipe recipe, double cost) {}

  private final Place place;
  private final int wanted;

  /** The cheapest ways to meet, in rising cost. Each stands for one or more recipes. */
  private final List<Choice> ways = new ArrayList<>();

  private JoinRivals(Place place, int wanted) {
    this.place = place;
    this.wanted = wanted;
  }

  /** The cheapest recipes that leave a sub-join's rows in a place, in rising cost. */
  static List<Priced> cheapest(
      int count, SubJoin result, Place place, Memo memo, SearchSpace space) {
    // One recipe can be reached three times: with either input staying, and by a shuffle.
    JoinRivals rivals = new JoinRivals(place, Ints.saturatedCast(3L * count));
    memo.replay(result, rivals);
    Map<Recipe, Priced> recipes = new LinkedHashMap<>();
    for (Choice way : rivals.ways) {
      Recipe best = Recipe.of(way, result.rows, space);
      double joining = way.cost - best.inputsCost(space.model);
      boolean isFixed = way.spread != null;
      for (Choice left :
          isFixed || way.stays == Side.LEFT ? List.of(best.leftFrom()) : best.left().choices()) {
        for (Choice right :
            isFixed || way.stays == Side.RIGHT
                ? List.of(best.rightFrom())
                : best.right().choices()) {
          Recipe recipe = best.from(left, right);
          recipes.putIfAbsent(recipe, new Priced(recipe, joining + recipe.inputsCost(space.model)));
        }
      }
    }
    return recipes.values().stream()
        .filter(priced -> Double.isFinite(priced.cost))
        .sorted(Comparator.comparingDouble(Priced::cost))
        .limit(count)
        .toList();
  }

  @Override
  public double toBeat(Place other) {
    if (other != place) {
      return Double.NEGATIVE_INFINITY;
    }
    return ways.size() < wanted ? Double.POSITIVE_INFINITY : ways.get(wanted - 1).cost;
  }

  @Override
  public Choice improve(Place other, double cost) {
    if (ways.size() == wanted) {
      ways.remove(wanted - 1);
    }
    int position = ways.size();
    while (position > 0 && ways.get(position - 1).cost > cost) {
      position--;
    }
    ways.add(position, new Choice(other, cost));
    return ways.get(position);
  }
}
