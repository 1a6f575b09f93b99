package dev.shardplan.optimizer.pricing;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Output;

/**
 * An operator as the planner would have held it.
 *
 * @param meaning the logical operator that gives the same rows, which is what an estimator reads
 */
record Rebuilt(LogicalNode meaning, RelationEstimate estimate, Candidate candidate) {
  /** The same rows, after an operator that only moves or keeps them. */
  Rebuilt with(Candidate other) {
    return new Rebuilt(meaning, estimate, other);
  }

  /** These rows with only some of their columns. */
  Output narrowedTo(ImmutableList<Column> columns) {
    Output all = candidate.output();
    return all.columns().equals(columns)
        ? all
        : new Output(columns, all.rows(), estimate.width(columns));
  }
}
