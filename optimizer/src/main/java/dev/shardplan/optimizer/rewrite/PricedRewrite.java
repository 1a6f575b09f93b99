package dev.shardplan.optimizer.rewrite;

import com.google.common.base.Ascii;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Subplans;

/**
 * The rewrites that may not pay, in the order in which they are tried. Each leaves every operator
 * that it does not change as the same object, so that its plans can be used again.
 */
public enum PricedRewrite {
  SPLIT_DISJUNCTIONS,
  ANSWER_BY_WINDOW,
  SUMMARIZE_EXISTS,
  AGGREGATE_ONE_INPUT_EARLY,
  AGGREGATE_BEFORE_LOOKUPS,
  AGGREGATE_BEFORE_UNION,
  REUSE_AGGREGATE,
  REDUCE_GROUPING_KEYS;

  /**
   * The query with the rewrite made wherever it could pay, or the same object if that is nowhere.
   */
  public LogicalNode apply(LogicalNode root, PlannedSizes sizes) {
    return Subplans.rewrite(
        root,
        node ->
            node.inputs().isEmpty()
                ? node
                : switch (this) {
                  case SPLIT_DISJUNCTIONS -> SplitDisjunctions.apply(node, sizes);
                  case ANSWER_BY_WINDOW -> AnswerByWindow.apply(node, sizes);
                  case SUMMARIZE_EXISTS -> SummarizeExists.apply(node, sizes);
                  case AGGREGATE_ONE_INPUT_EARLY -> AggregateBeforeJoin.apply(node, sizes, false);
                  case AGGREGATE_BEFORE_LOOKUPS -> AggregateBeforeJoin.apply(node, sizes, true);
                  case AGGREGATE_BEFORE_UNION -> AggregateBeforeUnion.apply(node, sizes);
                  case REUSE_AGGREGATE -> ReuseAggregate.apply(node);
                  case REDUCE_GROUPING_KEYS -> ReduceGroupingKeys.apply(node);
                });
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name()).replace('_', ' ');
  }

  public boolean addsGrouping() {
    return this == SUMMARIZE_EXISTS || this == AGGREGATE_ONE_INPUT_EARLY;
  }
}
