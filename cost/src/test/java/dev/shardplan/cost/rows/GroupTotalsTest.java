package dev.shardplan.cost.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.cluster.Cluster;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupTotalsTest {
  /** The fraction of TPC-H's orders that are expected to have more than so many items. */
  private static double fractionAbove(int quantity) {
    Cluster cluster = Cluster.spec("one-machine");
    RowEstimator estimator = RowEstimator.standard(cluster);
    LogicalNode having =
        PlanBuilder.over(cluster)
            .scan("lineitem")
            .groupBy(
                List.of(Terms.column("l_orderkey")),
                Terms.sum(Terms.column("l_quantity")).as("items"))
            .where(Terms.column("items").gt(quantity))
            .build()
            .root();
    List<RelationEstimate> estimates = new ArrayList<>();
    for (LogicalNode node : Subplans.nodes(having)) {
      estimates.add(
          estimator.estimate(
              node,
              estimates.isEmpty() ? List.of() : List.of(estimates.get(estimates.size() - 1)),
              unused -> {}));
    }
    return estimates.get(2).rows() / estimates.get(1).rows();
  }

  @Test
  void aBoundOnASumIsJudgedByTheSizeOfGroupsAndOfValues() {
    // An order has four line items on average, each of 1 to 50.
    assertThat(fractionAbove(0)).isGreaterThan(0.9);
    assertThat(fractionAbove(102)).isCloseTo(0.5, within(0.05));
    assertThat(fractionAbove(350)).isBetween(1e-5, 1e-2);
  }
}
