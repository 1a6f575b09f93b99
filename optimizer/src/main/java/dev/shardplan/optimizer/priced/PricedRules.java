package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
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

  private static final ImmutableList<Rule> FIRST =
      ImmutableList.of(
          Rule.priced("split disjunctions", SplitDisjunctions::apply),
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
    return concat(concat(FIRST, keepIf(usersRules, Rule::isPriced)), List.of(SHARE));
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
