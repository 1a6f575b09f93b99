package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.graph.ElementOrder;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.MutableGraph;
import com.google.common.graph.Traverser;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.JoinBlock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Cuts a block of more relations than a {@code long} has bits into blocks that fit. */
final class LargeBlocks {
  private LargeBlocks() {}

  /**
   * A smaller part of the join tree that should be planned first, and the tree that then reads it.
   */
  record Cut(LogicalNode part, UnaryOperator<LogicalNode> rest) {}

  /** Cuts off connected inputs of a wide inner join, or else the deepest joins of a tall tree. */
  static Cut cut(LogicalNode node) {
    List<LogicalNode> inputs = node.inputs();
    for (int i = 0; i < (node instanceof InnerJoin ? inputs.size() : 1); i++) {
      if (FlatJoins.dissolves(inputs.get(i))) {
        int position = i;
        LogicalNode input = inputs.get(i);
        Cut inner =
            FlatJoins.of(input).parts.size() <= JoinBlock.MOST_MEMBERS
                ? new Cut(input, UnaryOperator.identity())
                : cut(input);
        return new Cut(
            inner.part,
            planned -> {
              List<LogicalNode> replaced = new ArrayList<>(inputs);
              replaced.set(position, inner.rest.apply(planned));
              return node.withInputs(replaced);
            });
      }
    }
    return cutWide((InnerJoin) node);
  }

  private static Cut cutWide(InnerJoin join) {
    Map<Column, LogicalNode> owners = new HashMap<>();
    join.inputs().forEach(input -> input.columns().forEach(column -> owners.put(column, input)));
    MutableGraph<LogicalNode> graph =
        GraphBuilder.undirected()
            .allowsSelfLoops(true)
            .incidentEdgeOrder(ElementOrder.stable())
            .build();
    join.inputs().forEach(graph::addNode);
    List<Expression> conjuncts = Junction.conjuncts(join.condition());
    for (Expression conjunct : conjuncts) {
      List<LogicalNode> read =
          mapAll(conjunct.columns(), column -> requireNonNull(owners.get(column)));
      read.forEach(input -> graph.putEdge(read.get(0), input));
    }
    Set<LogicalNode> taken = new LinkedHashSet<>();
    for (LogicalNode start : join.inputs()) {
      for (LogicalNode input : Traverser.forGraph(graph).breadthFirst(start)) {
        if (taken.size() == JoinBlock.MOST_MEMBERS) {
          break;
        }
        taken.add(input);
      }
      if (taken.size() > 1) {
        break;
      }
    }
    Predicate<Expression> isInside =
        conjunct ->
            conjunct.columns().stream().allMatch(column -> taken.contains(owners.get(column)));
    return new Cut(
        new InnerJoin(ImmutableList.copyOf(taken), Junction.and(keepIf(conjuncts, isInside))),
        planned ->
            new InnerJoin(
                concat(List.of(planned), keepIf(join.inputs(), input -> !taken.contains(input))),
                Junction.and(keepIf(conjuncts, isInside.negate()))));
  }
}
