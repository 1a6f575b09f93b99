package dev.shardplan.cluster.adapter;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.Optional;

/**
 * The input of an {@link Operator.Pushed}, for one shard.
 *
 * @param root a tree of scans, filters, projections, joins and partial aggregates, whose machines
 *     and shard lists are to be ignored; with a limit or a sort on top only if the source
 *     {@linkplain TranslatableTable#takesLimits takes that}
 * @param tables for each table that is scanned, the shard to read; the source {@linkplain
 *     TranslatableTable#reaches reaches} them all
 */
public record Subplan(PhysicalNode root, ImmutableMap<Table, TranslatableTable> tables) {
  /** What one of its tables makes of it. Empty if that declines, or must not be asked. */
  public Optional<ScannableTable> translatedBy(TranslatableTable source) {
    if (root.operator() instanceof LimitOperator.GenericLimit generic) {
      // The source will see it only once it is bound.
      return new Subplan(root.with(generic.plain(), root.inputs()), tables).translatedBy(source);
    }
    boolean endsInLimit =
        root.operator() instanceof Operator.Limit || root.operator() instanceof Operator.Sort;
    return endsInLimit && !source.takesLimits() ? Optional.empty() : source.translate(this);
  }
}
