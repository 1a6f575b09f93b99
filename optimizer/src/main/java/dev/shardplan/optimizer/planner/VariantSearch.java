package dev.shardplan.optimizer.planner;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.normalize.Normalizer;
import dev.shardplan.optimizer.normalize.RuleRunner;
import dev.shardplan.optimizer.priced.PricedRules;
import dev.shardplan.optimizer.priced.QueryPattern;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.search.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Tries the priced rules around the dynamic program, one after the other. Each gives a variant of
 * the best query so far, which is planned in full and kept only if it is cheaper.
 */
final class VariantSearch {
  private final PlanningContext planning;
  private final OperatorPlanner operators;
  private final RuleRunner runner;
  private final Set<Column> outputs;
  private final Delivery delivery;
  private final List<PlannedVariant> variants = new ArrayList<>();
  private PlannedVariant best;
  private Set<QueryPattern> patterns;

  /** Plans a query, which has this name in a trace, and its variants. */
  VariantSearch(
      String name,
      QueryInputs query,
      Set<Column> outputs,
      Delivery delivery,
      PlanningContext planning) {
    this.delivery = delivery;
    this.planning = planning;
    this.operators = new OperatorPlanner(planning, query);
    this.runner = new RuleRunner(planning.settings().rules(), operators);
    this.outputs = outputs;
    this.best = PlannedVariant.of(query, outputs, delivery, operators, planning);
    this.patterns = QueryPattern.in(query.root());
    variants.add(best);
    planning.progress().add(new Trace.Variant(name, best.cost(), true));
    boolean mayFire = !patterns.isEmpty() || !planning.settings().rules().isEmpty();
    if (mayFire
        && planning.settings().triesPricedRewrites()
        && !planning.settings().keepsWrittenOrder()) {
      PricedRules.with(planning.settings().rules()).forEach(this::tryRule);
    }
  }

  PlannedVariant best() {
    return best;
  }

  List<PlannedVariant> variants() {
    return variants;
  }

  private void tryRule(Rule rule) {
    if (!PricedRules.suits(rule, patterns, planning.engine())
        || planning.settings().untried().contains(rule.name())
        || planning.progress().mustStop()) {
      return;
    }
    for (Rule choice : rule.choicesIn(best.query().root())) {
      LogicalNode variant = runner.inQuery(choice, best.query().root());
      if (variant != best.query().root()
          && (!sharesLimitedLoop(variant) || sharesLimitedLoop(best.query().root()))) {
        consider(rule.name(), () -> normalized(rule, variant));
        tryFollowers(rule, variant);
      }
    }
  }

  /** A user's rule need not leave a query normalized, and may read another cluster's tables. */
  private LogicalNode normalized(Rule rule, LogicalNode variant) {
    List<Rule> usersRules = planning.settings().rules();
    return usersRules.contains(rule) || PricedRules.restates(rule)
        ? ScanBinding.to(
            planning.topology().cluster(),
            Normalizer.again(variant, List.copyOf(outputs), usersRules, operators.hasTemps()))
        : variant;
  }

  private void tryFollowers(Rule rule, LogicalNode variant) {
    for (Rule follower : PricedRules.followersOf(rule)) {
      LogicalNode both =
          planning.settings().untried().contains(follower.name())
              ? variant
              : runner.inQuery(follower, variant);
      if (both != variant) {
        consider(rule.name() + ", " + follower.name(), () -> both);
        return;
      }
    }
  }

  private void consider(String name, Supplier<LogicalNode> root) {
    if (planning.progress().mustStop()) {
      return;
    }
    PlannedVariant variant;
    try {
      variant =
          PlannedVariant.of(
              best.query().ofVariant(root.get(), planning.topology()),
              outputs,
              delivery,
              operators,
              planning);
    } catch (InvalidQueryException unplannable) {
      // The query itself has a plan, so only this form of it is beyond the hints or the cluster.
      return;
    }
    variants.add(variant);
    boolean isCheaper = variant.cost() < best.cost();
    planning.progress().add(new Trace.Variant(name, variant.cost(), isCheaper));
    if (isCheaper) {
      best = variant;
      patterns = QueryPattern.in(variant.query().root());
    }
  }

  /** A temp is filled to its end, and a loop may have none but for a limit above it. */
  private static boolean sharesLimitedLoop(LogicalNode root) {
    List<LogicalNode> nodes = Subplans.nodes(root);
    return Iterables.any(nodes, Recursion.class::isInstance)
        && Iterables.any(
            nodes,
            node ->
                node instanceof GenericLimit
                    || (node instanceof Sort sort && sort.limit() != Sort.NO_LIMIT))
        && Iterables.any(
            nodes,
            node ->
                node instanceof CteReference
                    && Iterables.any(Subplans.nodes(node), Recursion.class::isInstance));
  }
}
