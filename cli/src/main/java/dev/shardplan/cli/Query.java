package dev.shardplan.cli;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.optimizer.Optimizer;
import java.util.Set;

/**
 * One query or physical plan of a command line.
 *
 * @param name its file as given, {@code -} or {@code --sql}
 * @param label a short name that no other of the command line has
 */
record Query(String name, String label, Query.Content content) {
  /** What a file holds. */
  sealed interface Content {
    Set<Parameter> parameters();

    Content bind(ParameterValues values);
  }

  record Logical(LogicalPlan plan) implements Content {
    @Override
    public Set<Parameter> parameters() {
      return plan.parameters();
    }

    @Override
    public Content bind(ParameterValues values) {
      return new Logical(plan.bind(values));
    }
  }

  record Physical(Plan plan) implements Content {
    @Override
    public Set<Parameter> parameters() {
      return plan.parameters();
    }

    @Override
    public Content bind(ParameterValues values) {
      return new Physical(plan.bind(values));
    }
  }

  /** A query's cheapest plan, or a physical plan checked and priced as it stands. */
  Plan planWith(Optimizer optimizer) {
    return content instanceof Physical given
        ? optimizer.price(given.plan)
        : optimizer.optimize(((Logical) content).plan);
  }

  boolean isPhysical() {
    return content instanceof Physical;
  }

  /** The query, for an option that can do nothing with a physical plan. */
  LogicalPlan logicalFor(String option) {
    if (content instanceof Logical query) {
      return query.plan;
    }
    throw new InvalidQueryException(option + " needs a query, and this is a physical plan");
  }
}
