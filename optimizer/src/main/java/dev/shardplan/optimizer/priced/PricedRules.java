package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
import dev.shardplan.cluster.Engine;
import dev.shardplan.optimizer.rule.Rule;
import java.util.List;
import java.util.Set;

/** The rules that may not pay, in the order in which they are tried. */
public final class PricedRules {
  private static final Rule SUMMARIZE_EXISTS =
      PricedRule.of("summarize exists", QueryPattern.SUBQUERY_JOIN, SummarizeExists::apply);
  private static final Rule AGGREGATE_ONE_INPUT =
      PricedRule.of(
          "aggregate one input early",
          QueryPattern.GROUPING,
          (node, context) -> AggregateBeforeJoin.apply(node, context, false));
  private static final Rule REUSE_AGGREGATE =
      PricedRule.of(
          "reuse aggregate",
          QueryPattern.SUBQUERY_JOIN,
          (node, context) -> ReuseAggregate.apply(node));
  private static final Rule SHARE = new ShareRepeatedSubplans();

  private static final ImmutableList<Rule> BEFORE_USERS_RULES =
      ImmutableList.of(
          PricedRule.restating(
              "split disjunctions", QueryPattern.DISJUNCTION, SplitDisjunctions::apply),
          PricedRule.restating(
              "split subquery disjunctions",
              QueryPattern.DISJUNCTION,
              (node, context) -> SplitSubqueryDisjunctions.apply(node)),
          PricedRule.restating(
              "split outer disjunctions", QueryPattern.DISJUNCTION, SplitOuterDisjunctions::apply),
          PricedRule.restating(
              "count product", QueryPattern.PRODUCT, (node, context) -> CountProduct.apply(node)),
          PricedRule.restating(
              "flag nulls apart", QueryPattern.JOIN_WITH_TEST, FlagNullsApart::apply),
          PricedRule.restating("bypass null keys", QueryPattern.FULL_JOIN, BypassNullKeys::apply),
          PricedRule.restating(
              "aggregate padded branches", QueryPattern.UNION, AggregatePaddedBranches::apply),
          PricedRule.restating(
              "separate distinct aggregates",
              QueryPattern.DISTINCT_AGGREGATE,
              SeparateDistinctAggregates::apply),
          PricedRule.restating("answer by grouping", QueryPattern.WINDOW, AnswerByGrouping::apply),
          PricedRule.restating(
                  "pair outer ranges", QueryPattern.JOIN_ON_INEQUALITY, PairOuterRanges::apply)
              .needing(Engine.Extra.RANGE_BUCKETS),
          PricedRule.restating(
                  "find extreme in shards",
                  QueryPattern.GLOBAL_AGGREGATE,
                  (node, context) -> FindExtremeInShards.apply(node))
              .needing(Engine.Extra.ORDERED_SHARDS),
          PricedRule.of("limit groups", QueryPattern.WINDOW, LimitGroups::apply)
              .needing(Engine.Extra.GROUP_LIMITS),
          PricedRule.restating("push down limit", QueryPattern.LIMIT, PushDownLimit::apply),
          PricedRule.restating("fetch after limit", QueryPattern.LIMIT, FetchAfterLimit::apply),
          // A window is split only if no limit has made it small.
          PricedRule.restating(
                  "split running totals", QueryPattern.WINDOW, SplitRunningTotals::apply)
              .needing(Engine.Extra.RANGE_BUCKETS),
          PricedRule.of(
                  "bucket range join", QueryPattern.JOIN_ON_INEQUALITY, BucketRangeJoin::apply)
              .needing(Engine.Extra.RANGE_BUCKETS),
          PricedRule.of("bucket band join", QueryPattern.JOIN_ON_INEQUALITY, BucketBandJoin::apply)
              .needing(Engine.Extra.RANGE_BUCKETS),
          PricedRule.of(
              "summarize quantifier", QueryPattern.JOIN_WITH_TEST, SummarizeQuantifier::apply),
          PricedRule.of("answer by window", QueryPattern.GROUPING, AnswerByWindow::apply),
          SUMMARIZE_EXISTS,
          AGGREGATE_ONE_INPUT,
          PricedRule.of(
              "aggregate before lookups",
              QueryPattern.GROUPING,
              (node, context) -> AggregateBeforeJoin.apply(node, context, true)),
          PricedRule.of(
              "aggregate before union", QueryPattern.GROUPING, AggregateBeforeUnion::apply),
          REUSE_AGGREGATE,
          PricedRule.of(
              "reduce grouping keys",
              QueryPattern.GROUPING,
              (node, context) -> ReduceGroupingKeys.apply(node)));

  private PricedRules() {}

  /**
   * Ours and those of a user's rules that are priced. Sharing comes last, as it hides what it
   * shares.
   */
  public static List<Rule> with(List<Rule> usersRules) {
    return concat(concat(BEFORE_USERS_RULES, keepIf(usersRules, Rule::isPriced)), List.of(SHARE));
  }

  /**
   * Whether the rule could fire on a query with these patterns, and the engine could run what it
   * gives.
   */
  public static boolean suits(Rule rule, Set<QueryPattern> patterns, Engine engine) {
    if (rule == SHARE) {
      return patterns.contains(QueryPattern.SEVERAL_INPUTS);
    }
    return !(rule instanceof PricedRule ours)
        || (patterns.contains(ours.pattern())
            && (ours.extra() == null || engine.has(ours.extra())));
  }

  /** Whether one of ours leaves a query that is not normalized. */
  public static boolean restates(Rule rule) {
    return rule instanceof PricedRule ours && ours.restates();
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
