package dev.shardplan.optimizer.rewrite;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.cluster.Engine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rewrites that always pay, in order.
 *
 * <p>After the first steps, a renaming that is left marks a temp. The query is then a set of
 * <em>stages</em>, one for each temp and one for the result, and the rules see one stage at a time,
 * with the renamings as its leaves.
 */
public final class Rewriter {
  private record Rule(String name, UnaryOperator<LogicalNode> rewrite) {}

  private static final Rule LOWER_SET_OPERATIONS =
      new Rule("lower set operations", root -> Subplans.rewrite(root, LowerSetOperations::apply));

  private static final Rule ROTATE_LEFT_JOINS =
      new Rule("rotate left joins", everywhere(RotateLeftJoins::apply));

  private final ImmutableList<Rule> rules;

  /**
   * A user's rules, each with its name, see each operator after the filters have been pushed down.
   */
  public Rewriter(List<Map.Entry<String, UnaryOperator<LogicalNode>>> userRules) {
    rules =
        ImmutableList.<Rule>builder()
            .add(new Rule("simplify expressions", everywhere(SimplifyExpressions::apply)))
            .add(new Rule("simplify joins", everywhere(SimplifyJoins::apply)))
            .add(new Rule("lift projections", everywhere(LiftProjections::apply)))
            .add(new Rule("reduce outer joins", ReduceOuterJoins::apply))
            .add(ROTATE_LEFT_JOINS)
            .add(new Rule("push down filters", PushDownFilters::apply))
            .add(new Rule("guard failing keys", everywhere(GuardFailingKeys::apply)))
            .addAll(mapAll(userRules, rule -> new Rule(rule.getKey(), everywhere(rule.getValue()))))
            .add(new Rule("remove empty inputs", everywhere(RemoveEmptyInputs::apply)))
            .add(new Rule("split distinct aggregates", everywhere(SplitDistinctAggregates::apply)))
            .build();
  }

  /**
   * The rewritten query in each of the forms between which only a price can decide, by their names.
   *
   * @param fired takes the name of each rule that changes something, if that is wanted
   */
  public Map<String, LogicalPlan> forms(
      LogicalPlan query, Engine engine, @Nullable Set<String> fired) {
    Rule unnest =
        new Rule("unnest subqueries", whole -> UnnestSubqueries.apply(whole, engine.temps()));
    LogicalNode root = apply(unnest, apply(LOWER_SET_OPERATIONS, query.root(), fired), fired);
    List<Column> outputs = mapAll(query.outputs(), LogicalPlan.Output::column);
    List<LogicalPlan> forms =
        mapAll(
            InlineSharedSubplans.variants(root, engine.temps()),
            form -> new LogicalPlan(rewriteStages(form, outputs, fired), query.outputs()));
    return forms.size() == 1
        ? ImmutableMap.of("the query", forms.get(0))
        : ImmutableMap.of(
            "the query with shared subplans inlined",
            forms.get(0),
            "the query with shared subplans as temps",
            forms.get(1));
  }

  private static LogicalNode apply(Rule rule, LogicalNode before, @Nullable Set<String> fired) {
    LogicalNode after = rule.rewrite.apply(before);
    if (fired != null && after != before && !outline(after).equals(outline(before))) {
      fired.add(rule.name);
    }
    return after;
  }

  /**
   * A rule may build an operator anew just as it was, so a change is told by what operators hold.
   */
  private static List<?> outline(LogicalNode root) {
    return mapAll(
        Subplans.nodes(root),
        node ->
            List.of(
                node instanceof Join join ? join.kind() : node.getClass(),
                node.expressions(),
                node.columns()));
  }

  /** Readers go first, because they decide which of a temp's rows and columns are needed. */
  private LogicalNode rewriteStages(
      LogicalNode root, List<Column> outputs, @Nullable Set<String> fired) {
    Set<LogicalNode> stages = new LinkedHashSet<>();
    addStages(root, stages);
    Map<LogicalNode, Set<Column>> needed = new HashMap<>(Map.of(root, new HashSet<>(outputs)));
    Map<LogicalNode, LogicalNode> rewritten = new HashMap<>();
    ReaderFilters filters = new ReaderFilters();
    for (LogicalNode stage : ImmutableList.copyOf(stages).reverse()) {
      if (needed.containsKey(stage)) {
        LogicalNode node = filters.filtered(stage);
        for (Rule rule : rules) {
          node = apply(rule, node, fired);
        }
        Set<Column> kept = needed.get(stage);
        node =
            apply(new Rule("prune columns", whole -> PruneColumns.apply(whole, kept)), node, fired);
        // A filter or a projection that stood between two left joins may be gone by now.
        node = apply(ROTATE_LEFT_JOINS, node, fired);
        forEachReader(
            node,
            reader ->
                needed
                    .computeIfAbsent(reader.input(), unused -> new HashSet<>())
                    .addAll(reader.sources()));
        if (stages.size() > 1) {
          filters.addReadersIn(node);
        }
        rewritten.put(stage, node);
      }
    }
    UnaryOperator<LogicalNode> relink =
        everywhere(
            node ->
                node instanceof Rename
                    ? node.withInputs(List.of(requireNonNull(rewritten.get(node.input()))))
                    : node);
    if (stages.size() > 1) {
      keepIf(stages, rewritten::containsKey)
          .forEach(stage -> rewritten.put(stage, relink.apply(rewritten.get(stage))));
    }
    return requireNonNull(rewritten.get(root));
  }

  private static void addStages(LogicalNode stage, Set<LogicalNode> stages) {
    if (!stages.contains(stage)) {
      forEachReader(stage, reader -> addStages(reader.input(), stages));
      stages.add(stage);
    }
  }

  private static void forEachReader(LogicalNode node, Consumer<Rename> action) {
    if (node instanceof Rename reader) {
      action.accept(reader);
    } else {
      node.inputs().forEach(input -> forEachReader(input, action));
    }
  }

  /** A rule for one operator, applied to each of a stage's from the leaves up. */
  private static UnaryOperator<LogicalNode> everywhere(UnaryOperator<LogicalNode> rule) {
    return new UnaryOperator<>() {
      @Override
      public LogicalNode apply(LogicalNode node) {
        return rule.apply(node instanceof Rename ? node : node.mapInputs(this));
      }
    };
  }
}
