package dev.shardplan.optimizer.compare;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Machine;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.search.Hint;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Plans side by side, each set against the first. Immutable.
 *
 * <pre>{@code
 * Comparison comparison =
 *     Comparison.of("today", today, planToday).and("proposed", proposed, planProposed);
 * }</pre>
 */
public final class Comparison {
  /**
   * One plan on its cluster.
   *
   * @param settings in a sweep, each swept setting's name with its value here; else empty
   * @param changes what the plan decides differently from the first entry's
   */
  public record Entry(
      String label,
      Cluster cluster,
      Plan plan,
      ImmutableMap<String, String> settings,
      Bottleneck bottleneck,
      ImmutableList<Decision> changes) {
    public ImmutableList<MachineLoad> loads() {
      return MachineLoad.of(plan, cluster);
    }

    public double seconds() {
      return plan.estimate().seconds();
    }
  }

  private static final Comparison EMPTY = new Comparison(ImmutableList.of());

  private final ImmutableList<Entry> entries;

  private Comparison(ImmutableList<Entry> entries) {
    this.entries = entries;
  }

  public static Comparison empty() {
    return EMPTY;
  }

  /** The plan that later ones are set against. It must have been made or priced for the cluster. */
  public static Comparison of(String label, Cluster cluster, Plan plan) {
    return EMPTY.and(label, cluster, plan);
  }

  /**
   * The query with its tables joined in the written order and no priced rewrite, and then its best
   * plan. Filters are pushed down and rows moved as well as can be in both.
   */
  public static Comparison writtenAndBest(Optimizer optimizer, LogicalPlan query) {
    Plan written = optimizer.withHint(Hint.writtenOrder()).withoutPricedRewrites().optimize(query);
    return of("as written", optimizer.cluster(), written)
        .and("best", optimizer.cluster(), optimizer.optimize(query));
  }

  /** Plans for one cluster, the best first, labelled by their rank. */
  public static Comparison ranked(Cluster cluster, List<Plan> plans) {
    Comparison comparison = EMPTY;
    for (Plan plan : plans) {
      comparison = comparison.and("#" + (comparison.entries.size() + 1), cluster, plan);
    }
    return comparison;
  }

  /** This comparison with one more plan. */
  public Comparison and(String label, Cluster cluster, Plan plan) {
    return and(label, cluster, plan, ImmutableMap.of());
  }

  /** This comparison with one more point of a sweep: the cluster has these settings. */
  public Comparison and(String label, Cluster cluster, Plan plan, Map<String, String> settings) {
    Entry entry =
        new Entry(
            label,
            cluster,
            plan,
            ImmutableMap.copyOf(settings),
            Bottleneck.of(plan, cluster),
            changes(cluster, plan));
    return new Comparison(concat(entries, List.of(entry)));
  }

  private ImmutableList<Decision> changes(Cluster cluster, Plan plan) {
    if (entries.isEmpty()) {
      return ImmutableList.of();
    }
    Entry first = entries.get(0);
    // That a plan runs on other machines is no decision when the cluster has other machines.
    boolean sameMachines =
        mapAll(first.cluster.machines(), Machine::name)
            .equals(mapAll(cluster.machines(), Machine::name));
    return keepIf(
        PlanDifferences.between(first.plan, plan),
        decision -> sameMachines || decision.kind() != Decision.Kind.PLACE);
  }

  public ImmutableList<Entry> entries() {
    return entries;
  }

  /** The names of the swept settings, in order. Empty unless this is a sweep. */
  public ImmutableList<String> settings() {
    return entries.stream()
        .flatMap(entry -> entry.settings.keySet().stream())
        .distinct()
        .collect(toImmutableList());
  }

  /** The first of the entries that take the least time. */
  public Entry cheapest() {
    return Collections.min(entries, Comparator.comparingDouble(Entry::seconds));
  }

  /** An entry's time as a multiple of the first entry's. */
  public double ratio(Entry entry) {
    double first = entries.get(0).seconds();
    return entry.seconds() == first ? 1 : entry.seconds() / first;
  }
}
