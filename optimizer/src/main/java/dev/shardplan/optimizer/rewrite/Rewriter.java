package dev.shardplan.optimizer.rewrite;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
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

/**
 * The rewrites that always pay, in order.
 *
 * <p>After the first steps, a renaming that is left marks a temp. The query is then a set of
 * <em>stages</em>, one for each temp and one for the result, and the rules see one stage at a time,
 * with the renamings as its leaves.
 */
public final class Rewriter {
  private final ImmutableList<UnaryOperator<LogicalNode>> rules;

  /** A user's rules see each operator, after the filters have been pushed down. */
  public Rewriter(List<? extends UnaryOperator<LogicalNode>> userRules) {
    rules =
        ImmutableList.<UnaryOperator<LogicalNode>>builder()
            .add(everywhere(SimplifyExpressions::apply))
            .add(everywhere(SimplifyJoins::apply))
            .add(everywhere(LiftProjections::apply))
            .add(ReduceOuterJoins::apply)
            .add(everywhere(RotateLeftJoins::apply))
            .add(PushDownFilters::apply)
            .addAll(mapAll(userRules, Rewriter::everywhere))
            .add(everywhere(RemoveEmptyInputs::apply))
            .add(everywhere(SplitDistinctAggregates::apply))
            .build();
  }

  /** The rewritten query in each of the forms between which only a price can decide. */
  public List<LogicalPlan> variants(LogicalPlan query, Engine engine) {
    LogicalNode root =
        UnnestSubqueries.apply(Subplans.rewrite(query.root(), LowerSetOperations::apply));
    List<Column> outputs = mapAll(query.outputs(), LogicalPlan.Output::column);
    return mapAll(
        InlineSharedSubplans.variants(root, engine.temps()),
        variant -> new LogicalPlan(rewriteStages(variant, outputs), query.outputs()));
  }

  /** Readers go first, because they decide which of a temp's columns are needed. */
  private LogicalNode rewriteStages(LogicalNode root, List<Column> outputs) {
    Set<LogicalNode> stages = new LinkedHashSet<>();
    addStages(root, stages);
    Map<LogicalNode, Set<Column>> needed = new HashMap<>(Map.of(root, new HashSet<>(outputs)));
    Map<LogicalNode, LogicalNode> rewritten = new HashMap<>();
    for (LogicalNode stage : ImmutableList.copyOf(stages).reverse()) {
      if (needed.containsKey(stage)) {
        LogicalNode node = stage;
        for (UnaryOperator<LogicalNode> rule : rules) {
          node = rule.apply(node);
        }
        node = PruneColumns.apply(node, needed.get(stage));
        forEachReader(
            node,
            reader ->
                needed
                    .computeIfAbsent(reader.input(), unused -> new HashSet<>())
                    .addAll(reader.sources()));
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
