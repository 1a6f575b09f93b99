package dev.shardplan.optimizer.distribution;

import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.cost.Operations;
import java.util.ArrayList;
import java.util.List;

/** Puts the conjuncts that call costly functions last, so that they see the fewest rows. */
public final class FilterOrder {
  private FilterOrder() {}

  /** What can fail moves only to a later place, and nothing moves past a volatile call. */
  public static Expression cheapestFirst(Expression condition) {
    if (!(condition instanceof Junction) || Operations.costOfCalls(condition) == 0) {
      return condition;
    }
    List<Expression> ordered = new ArrayList<>();
    for (Expression conjunct : Junction.conjuncts(condition)) {
      long cost = Operations.costOfCalls(conjunct);
      int place = ordered.size();
      while (conjunct.isMovable()
          && place > 0
          && !ordered.get(place - 1).isVolatile()
          && Operations.costOfCalls(ordered.get(place - 1)) > cost) {
        place--;
      }
      ordered.add(place, conjunct);
    }
    return Junction.and(ordered);
  }
}
