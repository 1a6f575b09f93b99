package dev.shardplan.optimizer.physical;

import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Operations;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.access.AccessPaths;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The work of a scan's filter. A costly call is made only for the rows that pass the conjuncts
 * before it.
 *
 * @param calls the operations of costly calls for each row of the table, on average
 * @param most those for a row that reaches them all
 */
record Filtering(Operations operations, double calls, double most) {
  static Filtering of(Expression filter, @Nullable AccessPaths paths) {
    Operations all = Operations.of(List.of(filter));
    if (paths == null || all.plain() + all.decimal() <= filter.size()) {
      return new Filtering(all, 0, 0);
    }
    List<Expression> conjuncts = Junction.conjuncts(filter);
    double calls = 0;
    for (int i = 0; i < conjuncts.size(); i++) {
      long cost = Operations.costOfCalls(conjuncts.get(i));
      calls += cost == 0 ? 0 : cost * paths.passing(conjuncts.subList(0, i)).rows();
    }
    return new Filtering(
        new Operations(filter.size() - all.decimal(), all.decimal()),
        calls / paths.passing(List.of()).rows(),
        Operations.costOfCalls(filter));
  }

  /**
   * @param ofTable the share of the table that the rows are. They include all that pass, so a
   *     costly call is the likelier for each.
   */
  double seconds(CostModel model, Spread on, double rows, double ofTable, Meter meter) {
    return operations.price(model, on, rows, meter)
        + (calls == 0 ? 0 : model.evaluate(on, rows * Math.min(calls / ofTable, most), 1, meter));
  }
}
