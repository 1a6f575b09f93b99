package dev.shardplan.optimizer.rewrite;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.Subplans;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Computes joins or groupings of the same tables once, into a temp. They need not be equal: by
 * {@link Fusion}, aggregates over differently filtered rows of one input become one pass.
 */
public final class ShareRepeatedSubplans {
  /** Each reader filters by what all the later ones add, so the filters grow quadratically. */
  private static final int MOST_FUSED = 32;

  private ShareRepeatedSubplans() {}

  /** Subplans of one shape. */
  public record Repeat(List<LogicalNode> subplans) {
    /** The query with as many of them as fuse reading one temp; the same object if none do. */
    public LogicalNode sharedIn(LogicalNode root, PlannedSizes sizes) {
      List<LogicalNode> present =
          keepIf(subplans, ImmutableSet.copyOf(Subplans.nodes(root))::contains);
      if (present.size() < 2) {
        return root;
      }
      LogicalNode fused = present.get(0);
      Map<LogicalNode, Mapping> columns = new HashMap<>(Map.of(fused, Mapping.IDENTITY));
      Map<LogicalNode, Expression> filters = new HashMap<>(Map.of(fused, Literal.TRUE));
      for (LogicalNode next : present.subList(1, Math.min(present.size(), MOST_FUSED))) {
        Fusion fusion = Fusion.of(fused, next);
        if (fusion != null) {
          fused = fusion.node();
          filters.replaceAll((earlier, filter) -> Junction.and(filter, fusion.firstFilter()));
          filters.put(next, fusion.secondFilter());
          columns.put(next, fusion.secondMapping());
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
                          sizes.neededOf(node),
                          columns.get(node),
                          requireNonNull(filters.get(node)))
                      : node);
    }
  }

  private static LogicalNode reader(
      LogicalNode shared, List<Column> outputs, Mapping toShared, Expression filter) {
    Map<Column, Column> tested = Maps.toMap(filter.columns(), Column::copy);
    return Filter.of(
        new Rename(
            shared,
            "shared",
            concat(toShared.columns(outputs), tested.keySet()),
            concat(outputs, tested.values())),
        Junction.conjuncts(filter.substitute(tested)));
  }

  /** The repeats of a query, the largest first. */
  public static List<Repeat> find(LogicalNode root) {
    List<LogicalNode> candidates =
        keepIf(
            Subplans.nodes(root), node -> node instanceof Aggregate || node instanceof InnerJoin);
    Map<String, List<LogicalNode>> byShape =
        new TreeMap<>(
            Comparator.comparingInt(String::length)
                .reversed()
                .thenComparing(Comparator.naturalOrder()));
    for (LogicalNode node : candidates.size() > 1 ? candidates : List.<LogicalNode>of()) {
      String shape = Fusion.shapeOf(node);
      if (shape != null) {
        byShape.computeIfAbsent(shape, unused -> new ArrayList<>()).add(node);
      }
    }
    return mapAll(keepIf(byShape.values(), same -> same.size() > 1), Repeat::new);
  }
}
