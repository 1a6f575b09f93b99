package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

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
 * The layouts that one query may move rows to of its own accord. Rows may also go to wherever the
 * other input of their join already is.
 *
 * @param shuffles hashed layouts: those of the query's tables, and even ones over their machines,
 *     over the whole cluster and over each kind of machine Where machines differ, also ones in
 *     proportion to their cores.
 * @param gathers single machines: one of each kind that holds any of the query's tables
 * @param copies where a replicated table is worth reading: on each machine of a table or a site
 */
public record Sites(
    ImmutableList<Layout> shuffles, ImmutableList<Layout> gathers, ImmutableList<Layout> copies) {
  /**
   * Each site multiplies the search, so only so many of a kind are kept, the largest tables' first.
   */
  private static final int MOST_OF_A_KIND = 4;

  /** The sites for tables with these layouts, which come largest first. */
  public static Sites around(Collection<Layout> tables, Topology topology) {
    List<Layout> homes = keepIf(ImmutableSet.copyOf(tables), layout -> !layout.isReplicated());
    List<Layout> shuffles =
        new ArrayList<>(first(keepIf(homes, home -> home.isKeyed() && home.isReachable())));
    for (Layout area : concat(first(homes), first(topology.regions()))) {
      if (!area.isSingle()
          && !Iterables.any(shuffles, site -> site.onEach() == area.onEach() && site.isEven())) {
        shuffles.add(area.hashed());
      }
      area.weighted().filter(site -> !shuffles.contains(site)).ifPresent(shuffles::add);
    }
    Set<Layout> gathers = new LinkedHashSet<>();
    (homes.isEmpty() ? concat(tables, topology.regions()).subList(0, 1) : homes)
        .forEach(home -> gathers.addAll(home.singles()));
    Set<Layout> copies = new LinkedHashSet<>(mapAll(concat(homes, shuffles), Layout::onEach));
    copies.addAll(first(gathers));
    return new Sites(ImmutableList.copyOf(shuffles), first(gathers), ImmutableList.copyOf(copies));
  }

  /** Where rows can go so that those with equal keys meet. */
  public ImmutableList<Layout> targetsFor(List<Column> keys) {
    return keys.isEmpty() ? gathers : concat(shuffles, gathers);
  }

  private static ImmutableList<Layout> first(Collection<Layout> layouts) {
    return ImmutableList.copyOf(layouts).subList(0, Math.min(layouts.size(), MOST_OF_A_KIND));
  }
}
