package dev.shardplan.cli;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.optimizer.Optimizer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One query, write or physical plan of a command line.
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

  /** Only a query has a destination. */
  record Logical(Statement statement, @Nullable Destination destination) implements Content {
    Logical(Statement statement) {
      this(statement, null);
    }

    @Override
    public Set<Parameter> parameters() {
      return statement.parameters();
    }

    @Override
    public Content bind(ParameterValues values) {
      return new Logical(statement.bind(values), destination);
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

  /** This query, with its rows left there. */
  Query to(Destination destination) {
    return new Query(name, label, new Logical(logicalFor("--destination"), destination));
  }

  /** A statement's cheapest plan, or a physical plan checked and priced as it stands. */
  Plan planWith(Optimizer optimizer) {
    if (content instanceof Physical given) {
      return optimizer.price(given.plan);
    }
    Logical logical = (Logical) content;
    return logical.destination == null
        ? optimizer.optimize(logical.statement)
        : optimizer.optimize((LogicalPlan) logical.statement, logical.destination);
  }

  boolean isPhysical() {
    return content instanceof Physical;
  }

  /** The query or the write, for an option that can do nothing with a physical plan. */
  Statement statementFor(String option) {
    if (content instanceof Logical logical) {
      return logical.statement;
    }
    throw new InvalidQueryException(option + " needs a query, and this is a physical plan");
  }

  /** Likewise, for an option that takes no destination. */
  Statement undirectedFor(String option) {
    if (content instanceof Logical logical && logical.destination != null) {
      throw new InvalidQueryException(option + " cannot go with --destination");
    }
    return statementFor(option);
  }

  /** The query, for an option that takes no write either. */
  LogicalPlan logicalFor(String option) {
    if (undirectedFor(option) instanceof LogicalPlan query) {
      return query;
    }
    throw new InvalidQueryException(option + " needs a query, and this is a write");
  }
}
