package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Keeps the rows with a NULL key out of a full join, where they would all be hashed to one machine.
 * They match nothing.
 *
 * <pre>
 * a FULL b ON a.k = b.k   ((filter k IS NOT NULL (a)) FULL b) UNION ALL (NULLs for b (filter k IS NULL (a)))
 * </pre>
 */
final class BypassNullKeys {
  private static final double FEWEST_NULLS = 0.02;

  private BypassNullKeys() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Join join)
        || join.kind() != JoinKind.FULL
        || !join.condition().isMovable()) {
      return node;
    }
    List<Column> outputs = context.neededOf(join);
    List<Reader.Branch> branches = new ArrayList<>();
    List<Reader> matched = new ArrayList<>();
    for (LogicalNode input : join.inputs()) {
      List<Column> keys =
          Sizes.ifLarge(input, context)
              .map(
                  rows ->
                      keepIf(
                          join.condition().columns(),
                          key ->
                              input.columns().contains(key)
                                  && rows.column(key).nullFraction() >= FEWEST_NULLS
                                  && NullAnalysis.rejectsNulls(join.condition(), Set.of(key))))
              .orElse(ImmutableList.of());
      Expression lacksKey = Junction.or(mapAll(keys, IsNull::new));
      Reader rows = Reader.of(input);
      matched.add(
          keys.isEmpty()
              ? rows
              : new Reader(
                  new Filter(rows.node(), new Not(rows.mapping().expression(lacksKey))),
                  rows.mapping()));
      if (!keys.isEmpty()) {
        Reader rest = Reader.of(input);
        branches.add(
            rest.padded(
                new Filter(rest.node(), rest.mapping().expression(lacksKey)),
                input.columns(),
                outputs));
      }
    }
    if (branches.isEmpty()) {
      return node;
    }
    Mapping both = matched.get(0).and(matched.get(1));
    branches.add(
        0,
        new Reader.Branch(
            join.rebuild(mapAll(matched, Reader::node), both), both.columns(outputs)));
    return Reader.Branch.union(branches, outputs);
  }
}
