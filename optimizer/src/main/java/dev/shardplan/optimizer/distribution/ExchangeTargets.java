package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The partitionings that one query may move rows to of its own accord. Rows may also go to wherever
 * the other input of their join already is.
 *
 * @param shuffles hashed partitionings: those of the query's tables, and even ones over their
 *     machines, over the whole cluster and over each kind of machine Where machines differ, also
 *     ones in proportion to their cores.
 * @param gathers single machines: one of each kind that holds any of the query's tables
 * @param copies where a replicated table is worth reading: on each machine of a table or a target
 */
public record ExchangeTargets(
    ImmutableList<Partitioning> shuffles,
    ImmutableList<Partitioning> gathers,
    ImmutableList<Partitioning> copies) {
  /**
   * Each target multiplies the search, so only so many of a kind are kept, the largest tables'
   * first.
   */
  private static final int MOST_OF_A_KIND = 4;

  static ExchangeTargets around(Collection<Partitioning> tables, Topology topology) {
    List<Partitioning> homes =
        keepIf(ImmutableSet.copyOf(tables), partitioning -> !partitioning.isReplicated());
    List<Partitioning> shuffles =
        new ArrayList<>(first(keepIf(homes, home -> home.isKeyed() && home.isReachable())));
    for (Partitioning area : concat(first(homes), first(topology.regions()))) {
      if (!area.isSingle()
          && !Iterables.any(
              shuffles, target -> target.onEach() == area.onEach() && target.isEven())) {
        shuffles.add(area.hashed());
      }
      area.weighted().filter(target -> !shuffles.contains(target)).ifPresent(shuffles::add);
    }
    Set<Partitioning> gathers = new LinkedHashSet<>();
    (homes.isEmpty() ? concat(tables, topology.regions()).subList(0, 1) : homes)
        .forEach(home -> gathers.addAll(home.singles()));
    Set<Partitioning> copies =
        new LinkedHashSet<>(mapAll(concat(homes, shuffles), Partitioning::onEach));
    copies.addAll(first(gathers));
    return new ExchangeTargets(
        ImmutableList.copyOf(shuffles), first(gathers), ImmutableList.copyOf(copies));
  }

  /** Where rows can go so that those with equal keys meet. */
  public ImmutableList<Partitioning> targetsFor(List<Column> keys) {
    return keys.isEmpty() ? gathers : concat(shuffles, gathers);
  }

  private static ImmutableList<Partitioning> first(Collection<Partitioning> partitionings) {
    return ImmutableList.copyOf(partitionings)
        .subList(0, Math.min(partitionings.size(), MOST_OF_A_KIND));
  }
}
