package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Applies the rules that always pay, in order.
 *
 * <p>After the first two, a CTE reference that is left marks a temp. The query is then a set of
 * <em>stages</em>, one for each temp and one for the result, and our rules see one stage at a time,
 * with the references as its leaves.
 */
public final class Normalizer implements RuleContext {
  private static final Rule ROTATE_LEFT_JOINS = rule("rotate left joins", RotateLeftJoins::apply);
  private static final Rule PUSH_DOWN_FILTERS =
      rule("push down filters", PushDownFilters::apply).atRoot();

  private static final ImmutableList<Rule> ON_THE_QUERY =
      ImmutableList.of(
          rule("lower set operations", LowerSetOperations::apply),
          Rule.normalizing("unnest subqueries", UnnestSubqueries::apply).atRoot());

  private static final ImmutableList<Rule> BEFORE_USERS_RULES =
      ImmutableList.of(
          rule("simplify expressions", SimplifyExpressions::apply),
          rule("simplify joins", SimplifyJoins::apply),
          rule("lift projections", LiftProjections::apply),
          rule("reduce outer joins", ReduceOuterJoins::apply).atRoot(),
          ROTATE_LEFT_JOINS,
          PUSH_DOWN_FILTERS,
          rule("guard failing keys", GuardFailingKeys::apply));

  private static final ImmutableList<Rule> AFTER_USERS_RULES =
      ImmutableList.of(
          rule("remove empty inputs", RemoveEmptyInputs::apply),
          rule("limit exists", LimitExists::apply),
          Rule.normalizing("split distinct aggregates", SplitDistinctAggregates::apply),
          Rule.normalizing("prune columns", PruneColumns::apply).atRoot(),
          Rule.normalizing("extract fields", ExtractFields::apply).atRoot(),
          // A filter or a projection that stood between two left joins may be gone by now.
          ROTATE_LEFT_JOINS);

  private static final ImmutableList<Rule> ON_EACH_STAGE =
      concat(BEFORE_USERS_RULES, AFTER_USERS_RULES);

  private final boolean hasTemps;
  private final RuleRunner runner;
  private final Set<String> fired = new LinkedHashSet<>();

  /** The present root, and the columns that are read of it. */
  private Map.Entry<LogicalNode, List<Column>> root;

  private static Rule rule(String name, UnaryOperator<LogicalNode> rewrite) {
    return Rule.normalizing(name, (node, context) -> rewrite.apply(node));
  }

  /** Ours, in their order. */
  public static List<Rule> rules() {
    return ImmutableSet.copyOf(concat(ON_THE_QUERY, ON_EACH_STAGE)).asList();
  }

  /**
   * A query in each of the forms between which only a price can decide.
   *
   * @param forms by their names in a trace
   * @param fired the rules that changed it, in the order of their first change
   */
  public record Result(ImmutableMap<String, LogicalPlan> forms, ImmutableList<String> fired) {}

  private Normalizer(
      LogicalNode query, List<Column> outputs, List<Rule> usersRules, boolean hasTemps) {
    this.hasTemps = hasTemps;
    this.runner = new RuleRunner(usersRules, this);
    this.root = Map.entry(query, outputs);
  }

  public static Result normalize(LogicalPlan query, List<Rule> usersRules, boolean hasTemps) {
    List<Column> outputs = mapAll(query.outputs(), LogicalPlan.Output::column);
    Normalizer normalizer = new Normalizer(query.root(), outputs, usersRules, hasTemps);
    LogicalNode unnested =
        normalizer.apply(ON_THE_QUERY, normalizer.runner::inQuery, query.root(), outputs);
    List<LogicalPlan> forms =
        mapAll(
            InlineSharedSubplans.variants(unnested, hasTemps),
            form -> new LogicalPlan(normalizer.rewrite(form, outputs), query.outputs()));
    return new Result(
        forms.size() == 1
            ? ImmutableMap.of("the query", forms.get(0))
            : ImmutableMap.of(
                "the query with shared subplans inlined",
                forms.get(0),
                "the query with shared subplans as temps",
                forms.get(1)),
        ImmutableList.copyOf(normalizer.fired));
  }

  /** A query that was normalized before, and that a user's priced rule has changed. */
  public static LogicalNode again(
      LogicalNode root, List<Column> outputs, List<Rule> usersRules, boolean hasTemps) {
    return new Normalizer(root, outputs, keepIf(usersRules, rule -> !rule.isPriced()), hasTemps)
        .rewrite(InlineSharedSubplans.withTemps(root, hasTemps), outputs);
  }

  @Override
  public Optional<RelationEstimate> estimateOf(LogicalNode node) {
    return Optional.empty();
  }

  @Override
  public List<Column> neededOf(LogicalNode node) {
    return node == root.getKey() ? root.getValue() : node.columns().asList();
  }

  @Override
  public boolean hasTemps() {
    return hasTemps;
  }

  private LogicalNode apply(
      List<Rule> rules,
      BiFunction<Rule, LogicalNode, LogicalNode> run,
      LogicalNode node,
      List<Column> needed) {
    for (Rule rule : rules) {
      root = Map.entry(node, needed);
      node = run.apply(rule, node);
      if (node != root.getKey()) {
        fired.add(rule.name());
      }
    }
    return node;
  }

  /** A user's rules see the whole query, since they may share subplans and so change its stages. */
  private LogicalNode rewrite(LogicalNode form, List<Column> outputs) {
    if (runner.usersRules().isEmpty()) {
      return rewriteStages(ON_EACH_STAGE, form, outputs);
    }
    LogicalNode pushed = rewriteStages(BEFORE_USERS_RULES, form, outputs);
    LogicalNode changed = apply(runner.usersRules(), runner::inQuery, pushed, outputs);
    return rewriteStages(
        AFTER_USERS_RULES,
        changed == pushed ? pushed : InlineSharedSubplans.withTemps(changed, hasTemps),
        outputs);
  }

  /** Readers go first, because they decide which of a temp's rows and columns are needed. */
  private LogicalNode rewriteStages(List<Rule> rules, LogicalNode form, List<Column> outputs) {
    Set<LogicalNode> stages = new LinkedHashSet<>();
    addStages(form, stages);
    Map<LogicalNode, List<Column>> needed = new HashMap<>(Map.of(form, outputs));
    Map<LogicalNode, LogicalNode> rewritten = new HashMap<>();
    ReaderFilters filters = new ReaderFilters();
    for (LogicalNode stage : ImmutableList.copyOf(stages).reverse()) {
      if (needed.containsKey(stage)) {
        LogicalNode node =
            apply(rules, runner::inStage, filters.filtered(stage), needed.get(stage));
        forEachReader(
            node,
            reader ->
                needed
                    .computeIfAbsent(reader.input(), unused -> new ArrayList<>())
                    .addAll(reader.sources()));
        if (stages.size() > 1 && rules.contains(PUSH_DOWN_FILTERS)) {
          filters.addReadersIn(node);
        }
        rewritten.put(stage, node);
      }
    }
    UnaryOperator<LogicalNode> relink =
        node ->
            node instanceof CteReference
                ? node.withInput(requireNonNull(rewritten.get(node.input())))
                : node;
    if (stages.size() > 1) {
      keepIf(stages, rewritten::containsKey)
          .forEach(
              stage ->
                  rewritten.put(
                      stage, RuleRunner.upwards(requireNonNull(rewritten.get(stage)), relink)));
    }
    return requireNonNull(rewritten.get(form));
  }

  private static void addStages(LogicalNode stage, Set<LogicalNode> stages) {
    if (!stages.contains(stage)) {
      forEachReader(stage, reader -> addStages(reader.input(), stages));
      stages.add(stage);
    }
  }

  private static void forEachReader(LogicalNode node, Consumer<CteReference> action) {
    if (node instanceof CteReference reader) {
      action.accept(reader);
    } else {
      node.inputs().forEach(input -> forEachReader(input, action));
    }
  }
}
