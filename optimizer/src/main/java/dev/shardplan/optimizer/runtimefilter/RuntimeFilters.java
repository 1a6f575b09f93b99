package dev.shardplan.optimizer.runtimefilter;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.rows.ColumnEstimate;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.physical.Candidate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Chooses runtime filters. At each join, the keys of one input are collected, and the rows of the
 * other that cannot match are dropped as far down as that pays: below its sends, its other joins
 * and its groupings.
 *
 * <p>Joins are visited from the top, so an input that has been reduced passes the runtime filter on
 * to its own partners. The work is done on the winner of the search, whose order it keeps; every
 * operator that sees fewer rows is priced again, and the change stands only if the whole is
 * cheaper.
 */
public final class RuntimeFilters {
  /** Estimates are rough, so a runtime filter must save at least this much of the whole plan. */
  private static final double LEAST_GAIN = 0.02;

  /** A step from which keys can be taken, and how many it has. */
  private record Source(KeyLineage step, double keys) {}

  private final RuntimeFilterBuilder builder;
  private final Function<Column, @Nullable RelationEstimate> origins;
  private final double leastGain;

  /**
   * What a runtime filter must promise before its own price: it starts at least one more fragment.
   */
  private final double leastPromise;

  private RuntimeFilters(
      PlanningContext planning,
      Function<Column, @Nullable RelationEstimate> origins,
      double leastGain) {

    this.builder = new RuntimeFilterBuilder(planning);
    this.origins = origins;
    this.leastGain = leastGain;
    this.leastPromise = leastGain + planning.engine().seconds(Engine.Rate.START_FRAGMENT);
  }

  public static Candidate apply(
      Candidate root,
      PlanningContext planning,
      Function<Column, @Nullable RelationEstimate> origins) {
    return new RuntimeFilters(planning, origins, root.costWithTemps() * LEAST_GAIN).visit(root);
  }

  /**
   * How many values a column has in some rows, and which fraction of a target column's rows has one
   * of them.
   *
   * @param keys infinite if that would be a guess
   */
  public record Overlap(double keys, double fraction) {}

  /** What a runtime filter that is already chosen is expected to do. */
  public static Overlap overlap(
      Candidate source,
      Column key,
      Column target,
      PlanningContext planning,
      Function<Column, @Nullable RelationEstimate> origins) {
    RuntimeFilters filters = new RuntimeFilters(planning, origins, 0);
    double keys = filters.addSources(new KeyLineage(null, 0, 0, source, key, 0), new ArrayList<>());
    return new Overlap(keys, Math.min(1, keys / filters.domainOf(target)));
  }

  /** An operator that has been reduced, and those of its inputs that have been visited since. */
  private record Visit(Candidate original, Candidate reduced, List<Candidate> inputs) {}

  private Candidate visit(Candidate root) {
    Map<Candidate, Candidate> temps = new HashMap<>();
    Deque<Visit> path = new ArrayDeque<>();
    path.push(enter(root));
    while (true) {
      Visit top = path.element();
      if (top.inputs.size() < top.reduced.inputs().size()) {
        Candidate input = top.reduced.inputs().get(top.inputs.size());
        Candidate known =
            input.operator() instanceof Operator.Temp
                ? temps.get(input)
                : input.cost() < leastGain && !input.readsTemps() ? input : null;
        if (known == null) {
          path.push(enter(input));
        } else {
          top.inputs.add(known);
        }
        continue;
      }
      Candidate done = path.pop().reduced.with(top.inputs, top.reduced.output());
      if (path.isEmpty()) {
        return done;
      }
      if (done.operator() instanceof Operator.Temp) {
        temps.put(top.original, done);
      }
      path.element().inputs.add(done);
    }
  }

  private Visit enter(Candidate node) {
    Candidate reduced =
        node.operator() instanceof Operator.Join join
                && !join.isReduction()
                && join.kind() != JoinKind.FULL
            ? reduce(node, join)
            : node;
    return new Visit(node, reduced, new ArrayList<>(2));
  }

  /** Only one input is reduced, since what it has left says nothing new about the other. */
  private Candidate reduce(Candidate node, Operator.Join join) {
    boolean dropsLeftRows = join.kind() == JoinKind.INNER || join.kind() == JoinKind.SEMI;
    int first = dropsLeftRows && node.input().cost() > node.inputs().get(1).cost() ? 0 : 1;
    Candidate reduced = reduce(node, join, first);
    return reduced == node && dropsLeftRows ? reduce(node, join, 1 - first) : reduced;
  }

  private Candidate reduce(Candidate node, Operator.Join join, int side) {
    Candidate best = node;
    double least = node.cost() - leastGain;
    for (Operator.JoinKey key : join.keys()) {
      if (!key.nullsMatch()
          && key.left() instanceof Column left
          && key.right() instanceof Column right) {
        List<KeyLineage> targets = new ArrayList<>();
        addTargets(KeyLineage.start(node, side, side == 0 ? left : right), targets);
        for (RuntimeFilterBuilder.Reduced option :
            targets.isEmpty()
                ? List.<RuntimeFilterBuilder.Reduced>of()
                : options(targets, KeyLineage.start(node, 1 - side, side == 0 ? right : left))) {
          Candidate reduced =
              node.with(
                  side == 0
                      ? List.of(option.target(), option.source())
                      : List.of(option.source(), option.target()),
                  node.output());
          if (reduced.cost() + option.tempCost() < least) {
            least = reduced.cost() + option.tempCost();
            best = reduced;
          }
        }
      }
    }
    return best;
  }

  private void addTargets(KeyLineage step, List<KeyLineage> targets) {
    // Right below the join, a test would only do the join's work twice.
    if (step.above() != null
        && step.isOpen()
        && step.costAbove() - builder.roughTestCost(step.node()) > leastPromise) {
      targets.add(step);
    }
    if (step.costAbove() + step.node().cost() > leastPromise) {
      step.below().forEach(next -> addTargets(next, targets));
    }
  }

  /** Lineages cross equalities, so they can end at a double and a number that it would round. */
  private static boolean areComparable(Column source, Column target) {
    return Comparison.equal(source, target).isTransitiveEquality();
  }

  /** The runtime filters between the pair of steps that promises most, by a rough price. */
  private List<RuntimeFilterBuilder.Reduced> options(List<KeyLineage> targets, KeyLineage other) {
    List<Source> sources = new ArrayList<>();
    addSources(other, sources);
    Source bestSource = null;
    KeyLineage bestTarget = null;
    double bestFraction = 1;
    double most = leastPromise;
    for (KeyLineage target : targets) {
      double domain = domainOf(target.column());
      for (Source source : sources) {
        double fraction = source.keys / domain;
        double gain =
            fraction < 1 && areComparable(source.step.column(), target.column())
                ? target.costAbove() * (1 - fraction)
                    - builder.roughTestCost(target.node())
                    - builder.roughCollectCost(source.step.node())
                : 0;
        if (gain > most) {
          most = gain;
          bestSource = source;
          bestTarget = target;
          bestFraction = fraction;
        }
      }
    }
    return bestSource == null || bestTarget == null
        ? List.of()
        : builder.options(bestSource.step, bestSource.keys, bestTarget, bestFraction);
  }

  /**
   * Adds the step and those below it, and gives its number of keys; infinite if that is a guess.
   */
  @CanIgnoreReturnValue
  private double addSources(KeyLineage step, List<Source> sources) {
    double rows = step.node().output().rows();
    List<KeyLineage> below = step.below();
    double keys =
        below.isEmpty()
            ? known(step.column()).map(ColumnEstimate::distinct).orElse(Double.POSITIVE_INFINITY)
            : Double.POSITIVE_INFINITY;
    for (KeyLineage next : below) {
      double before = addSources(next, sources);
      double rowsBefore = next.node().output().rows();
      boolean dropsRows =
          rows < rowsBefore
              && !(step.node().operator() instanceof Operator.Aggregate)
              && Double.isFinite(before);
      keys =
          Math.min(
              keys,
              dropsRows
                  ? before * (1 - Math.pow(1 - rows / rowsBefore, Math.max(1, rowsBefore / before)))
                  : before);
    }
    if (Double.isFinite(keys)) {
      keys = Math.max(1, Math.min(keys, rows));
      if (step.isOpen() && builder.canCollectFrom(step.node())) {
        sources.add(new Source(step, keys));
      }
    }
    return keys;
  }

  private double domainOf(Column column) {
    return known(column).map(ColumnEstimate::domain).orElse(0.0);
  }

  private Optional<ColumnEstimate> known(Column column) {
    return Optional.ofNullable(origins.apply(column))
        .filter(origin -> !origin.isGuess())
        .map(origin -> origin.column(column))
        .filter(estimate -> estimate.guess() == null);
  }
}
