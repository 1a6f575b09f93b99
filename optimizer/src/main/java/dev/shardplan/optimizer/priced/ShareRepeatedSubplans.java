package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Fingerprint;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Computes joins or groupings of the same tables once, into a temp. They need not be equal: by
 * {@link CommonSubplan}, aggregates over differently filtered rows of one input become one pass.
 */
final class ShareRepeatedSubplans implements Rule {
  /** Of the repeated subplans, so many of the largest are tried as temps. */
  private static final int MOST_CHOICES = 4;

  /** Each reader filters by what all the later ones add, so the filters grow quadratically. */
  private static final int MOST_FUSED = 32;

  @Override
  public String name() {
    return "share repeated subplans";
  }

  @Override
  public boolean isPriced() {
    return true;
  }

  @Override
  public boolean startsAtRoot() {
    return true;
  }

  /** Shares the largest repeat. */
  @Override
  public LogicalNode apply(LogicalNode root, RuleContext context) {
    List<Rule> choices = choicesIn(root);
    return choices.isEmpty() ? root : choices.get(0).apply(root, context);
  }

  /** One for each structure that is repeated, the largest first. */
  @Override
  public List<Rule> choicesIn(LogicalNode query) {
    Map<Fingerprint, List<LogicalNode>> alike = new LinkedHashMap<>();
    for (LogicalNode node : Subplans.nodes(query)) {
      if (node instanceof Aggregate || node instanceof InnerJoin) {
        alike
            .computeIfAbsent(node.properties().fingerprint(), unused -> new ArrayList<>())
            .add(node);
      }
    }
    return alike.values().stream()
        .filter(subplans -> subplans.size() > 1)
        .sorted(
            Comparator.comparingInt(subplans -> -subplans.get(0).properties().fingerprint().size()))
        .limit(MOST_CHOICES)
        .map(
            subplans ->
                Rule.priced(name(), (root, context) -> share(subplans, root, context)).atRoot())
        .toList();
  }

  /** The query with as many of the subplans as have rows in common reading one temp. */
  private static LogicalNode share(
      List<LogicalNode> subplans, LogicalNode root, RuleContext context) {
    List<LogicalNode> present =
        keepIf(subplans, ImmutableSet.copyOf(Subplans.nodes(root))::contains);
    if (present.size() < 2 || !context.hasTemps()) {
      return root;
    }
    LogicalNode fused = present.get(0);
    Map<LogicalNode, Mapping> columns = new HashMap<>(Map.of(fused, Mapping.IDENTITY));
    Map<LogicalNode, Expression> filters = new HashMap<>(Map.of(fused, Literal.TRUE));
    for (LogicalNode next : present.subList(1, Math.min(present.size(), MOST_FUSED))) {
      CommonSubplan common = CommonSubplan.of(fused, next);
      if (common != null) {
        fused = common.node();
        filters.replaceAll((earlier, filter) -> Junction.and(filter, common.firstFilter()));
        filters.put(next, common.secondFilter());
        columns.put(next, common.secondMapping());
      }
    }
    LogicalNode shared = fused;
    return columns.size() < 2
        ? root
        : Subplans.rewrite(
            root,
            node ->
                columns.containsKey(node)
                    ? reader(
                        shared,
                        context.neededOf(node),
                        columns.get(node),
                        requireNonNull(filters.get(node)))
                    : node);
  }

  private static LogicalNode reader(
      LogicalNode shared, List<Column> outputs, Mapping toShared, Expression filter) {
    Map<Column, Column> tested = Maps.toMap(filter.columns(), Column::copy);
    return Filter.of(
        new CteReference(
            shared,
            "shared",
            concat(toShared.columns(outputs), tested.keySet()),
            concat(outputs, tested.values())),
        Junction.conjuncts(filter.substitute(tested)));
  }
}
