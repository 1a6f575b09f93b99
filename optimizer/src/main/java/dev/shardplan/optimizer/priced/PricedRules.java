package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.shardplan.cluster.Engine;
import dev.shardplan.optimizer.rule.Rule;
import java.util.List;

/** The rules that may not pay, in the order in which they are tried. */
public final class PricedRules {
  private static final Rule SUMMARIZE_EXISTS =
      Rule.priced("summarize exists", SummarizeExists::apply);
  private static final Rule AGGREGATE_ONE_INPUT =
      Rule.priced(
          "aggregate one input early",
          (node, context) -> AggregateBeforeJoin.apply(node, context, false));
  private static final Rule REUSE_AGGREGATE =
      Rule.priced("reuse aggregate", (node, context) -> ReuseAggregate.apply(node));
  private static final Rule SHARE = new ShareRepeatedSubplans();

  private static final Rule RANGE_JOIN = Rule.priced("bucket range join", BucketRangeJoin::apply);
  private static final Rule BAND_JOIN = Rule.priced("bucket band join", BucketBandJoin::apply);
  private static final Rule OUTER_RANGES = Rule.priced("pair outer ranges", PairOuterRanges::apply);
  private static final Rule LIMIT_GROUPS = Rule.priced("limit groups", LimitGroups::apply);
  private static final Rule RUNNING_TOTALS =
      Rule.priced("split running totals", SplitRunningTotals::apply);
  private static final Rule EXTREME_IN_SHARDS =
      Rule.priced("find extreme in shards", (node, context) -> FindExtremeInShards.apply(node));

  private static final ImmutableMap<Rule, Engine.Extra> NEEDS =
      ImmutableMap.of(
          RANGE_JOIN,
          Engine.Extra.RANGE_BUCKETS,
          BAND_JOIN,
          Engine.Extra.RANGE_BUCKETS,
          OUTER_RANGES,
          Engine.Extra.RANGE_BUCKETS,
          RUNNING_TOTALS,
          Engine.Extra.RANGE_BUCKETS,
          LIMIT_GROUPS,
          Engine.Extra.GROUP_LIMITS,
          EXTREME_IN_SHARDS,
          Engine.Extra.ORDERED_SHARDS);

  /**
   * These read a subplan more than once or leave filters to push, so their variants are normalized
   * again.
   */
  private static final ImmutableList<Rule> RESTATING =
      ImmutableList.of(
          Rule.priced("split disjunctions", SplitDisjunctions::apply),
          Rule.priced(
              "split subquery disjunctions",
              (node, context) -> SplitSubqueryDisjunctions.apply(node)),
          Rule.priced("split outer disjunctions", SplitOuterDisjunctions::apply),
          Rule.priced("count product", (node, context) -> CountProduct.apply(node)),
          Rule.priced("flag nulls apart", FlagNullsApart::apply),
          Rule.priced("bypass null keys", BypassNullKeys::apply),
          Rule.priced("aggregate padded branches", AggregatePaddedBranches::apply),
          Rule.priced("separate distinct aggregates", SeparateDistinctAggregates::apply),
          Rule.priced("answer by grouping", AnswerByGrouping::apply),
          OUTER_RANGES,
          EXTREME_IN_SHARDS);

  /** A window is split only if no limit has made it small. */
  private static final ImmutableList<Rule> LIMITING =
      ImmutableList.of(
          LIMIT_GROUPS,
          Rule.priced("push down limit", PushDownLimit::apply),
          Rule.priced("fetch after limit", FetchAfterLimit::apply),
          RUNNING_TOTALS);

  private static final ImmutableList<Rule> GROUPING =
      ImmutableList.of(
          RANGE_JOIN,
          BAND_JOIN,
          Rule.priced("summarize quantifier", SummarizeQuantifier::apply),
          Rule.priced("answer by window", AnswerByWindow::apply),
          SUMMARIZE_EXISTS,
          AGGREGATE_ONE_INPUT,
          Rule.priced(
              "aggregate before lookups",
              (node, context) -> AggregateBeforeJoin.apply(node, context, true)),
          Rule.priced("aggregate before union", AggregateBeforeUnion::apply),
          REUSE_AGGREGATE,
          Rule.priced("reduce grouping keys", (node, context) -> ReduceGroupingKeys.apply(node)));

  private PricedRules() {}

  /**
   * Ours and those of a user's rules that are priced. Sharing comes last, as it hides what it
   * shares.
   */
  public static List<Rule> with(List<Rule> usersRules) {
    return ImmutableList.copyOf(
        Iterables.concat(
            RESTATING, LIMITING, GROUPING, keepIf(usersRules, Rule::isPriced), List.of(SHARE)));
  }

  /** Whether the engine can run what the rule gives. */
  public static boolean suits(Rule rule, Engine engine) {
    return !NEEDS.containsKey(rule) || engine.has(NEEDS.get(rule));
  }

  /** Whether one of ours leaves a query that is not normalized. */
  public static boolean restates(Rule rule) {
    return RESTATING.contains(rule) || (LIMITING.contains(rule) && rule != LIMIT_GROUPS);
  }

  /**
   * A new grouping may pay only because the query already computes the same one. So the first of
   * these that fires is tried on a rule's variant too, even on one that is not kept.
   */
  public static List<Rule> followersOf(Rule rule) {
    return rule == SUMMARIZE_EXISTS || rule == AGGREGATE_ONE_INPUT
        ? List.of(REUSE_AGGREGATE, SHARE)
        : List.of();
  }
}
