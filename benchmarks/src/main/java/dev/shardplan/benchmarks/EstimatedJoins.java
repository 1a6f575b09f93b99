package dev.shardplan.benchmarks;

import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A block of joins as the optimizer met it, with the estimates that it got. */
record EstimatedJoins(JoinBlock block, JoinEstimates estimates) {
  /** Plans a query, and gives the blocks of all its variants. */
  static List<EstimatedJoins> of(String sql, Optimizer optimizer, RowEstimator estimator) {
    List<EstimatedJoins> blocks = new ArrayList<>();
    optimizer
        .withEstimator(
            new RowEstimator() {
              @Override
              public RelationEstimate estimate(
                  LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
                return estimator.estimate(node, inputs, assumptions);
              }

              @Override
              public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
                JoinEstimates estimates = estimator.estimate(block, assumptions);
                blocks.add(new EstimatedJoins(block, estimates));
                return estimates;
              }
            })
        .optimize(Sql.parse(sql, optimizer.cluster()));
    return blocks;
  }

  /** The joins of a query that has one block, as written: variants of it have no more members. */
  static EstimatedJoins largest(String sql, Optimizer optimizer, RowEstimator estimator) {
    return Collections.max(
        of(sql, optimizer, estimator),
        Comparator.comparingInt(joins -> joins.block.members().size()));
  }

  /** The q-errors of queries that have one block each, given with their true rows. */
  static QErrors errors(
      Collection<Map.Entry<String, Double>> truths, Optimizer optimizer, RowEstimator estimator) {
    QErrors errors = new QErrors();
    for (Map.Entry<String, Double> truth : truths) {
      errors.add(
          largest(truth.getKey(), optimizer, estimator).estimates().whole().rows(),
          truth.getValue());
    }
    return errors;
  }

  /** The table that a member reads, if it is no more than a filtered table. */
  Optional<Scan> scan(int member) {
    LogicalNode node = block.members().get(member).node();
    while (node instanceof Filter || node instanceof Project) {
      node = node.input();
    }
    return node instanceof Scan scan ? Optional.of(scan) : Optional.empty();
  }
}
