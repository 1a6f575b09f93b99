package dev.shardplan.optimizer.runtimefilter;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.rows.ColumnEstimate;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.Partitioning;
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
 * and its groupings. On a scan, a filter may also save the reading: see {@link RuntimePruning}.
 *
 * <p>Joins are visited from the top, so an input that has been reduced passes the runtime filter on
 * to its own partners. The work is done on the winner of the search, whose order it keeps; every
 * operator that sees fewer rows is priced again, and the change stands only if the whole is
 * cheaper.
 */
public final class RuntimeFilters {
  /** Estimates are rough, so a runtime filter must save at least this much of the whole plan. */
  private static final double LEAST_GAIN = 0.02;

  /**
   * A few dozen keys are in all hash shards, and an estimate of fewer is often wrong. So only a
   * scan that is this much of the plan is worth the try.
   */
  private static final double LEAST_HASHED_SCAN = 0.25;

  /** A step from which keys can be taken, and how many it has. */
  private record Source(KeyLineage step, double keys) {}

  /** The fraction of rows that is taken to lie beyond a value which is not yet known. */
  private static final double BEYOND_A_BOUND = 1.0 / 3;

  private final PlanningContext planning;

  private final RuntimeFilterBuilder builder;
  private final Function<Column, @Nullable RelationEstimate> origins;
  private final double leastGain;

  /** The cost of the cheapest scan that is worth pruning; infinite if there is none. */
  private double cheapestToPrune = Double.POSITIVE_INFINITY;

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
    this.planning = planning;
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
      Comparison test,
      PlanningContext planning,
      Function<Column, @Nullable RelationEstimate> origins) {
    RuntimeFilters filters = new RuntimeFilters(planning, origins, 0);
    double keys = filters.addSources(new KeyLineage(null, 0, 0, source, key, 0), new ArrayList<>());
    return new Overlap(keys, filters.fractionPassing(test, keys));
  }

  private double fractionPassing(Comparison test, double keys) {
    return test.isEquality() ? Math.min(1, keys / domainOf(test.left())) : BEYOND_A_BOUND;
  }

  /** An operator that has been reduced, and those of its inputs that have been visited since. */
  private record Visit(Candidate original, Candidate reduced, List<Candidate> inputs) {}

  private boolean isWorthPruning(Candidate node) {
    if (RuntimePruning.mayLookUp(node)) {
      return node.cost() >= leastPromise;
    }
    return RuntimePruning.mayPrune(node, planning.engine())
        && node.cost()
            >= (RuntimePruning.isOnlyHashed(node)
                ? Math.max(leastPromise, leastGain / LEAST_GAIN * LEAST_HASHED_SCAN)
                : leastPromise);
  }

  private Candidate visit(Candidate root) {
    for (Candidate node : root.nodes()) {
      if (isWorthPruning(node)) {
        cheapestToPrune = Math.min(cheapestToPrune, node.cost());
      }
    }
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
    Candidate reduced = node;
    if (node.operator() instanceof Operator.Join join
        && !join.isReduction()
        && join.algorithm() != Operator.JoinAlgorithm.LOOKUP
        && join.kind() != JoinKind.FULL) {
      reduced = reduce(node, join);
    } else if (node.operator() instanceof Operator.Filter filter
        && node.input().operator() instanceof Operator.Join join
        && join.kind() == JoinKind.SINGLE
        && join.algorithm() != Operator.JoinAlgorithm.LOOKUP) {
      // A comparison with a subquery that may have no row is made after its join.
      List<Expression> tests =
          keepIf(
              Junction.conjuncts(filter.condition()),
              test ->
                  NullAnalysis.rejectsNulls(
                      test, ImmutableSet.copyOf(node.input().inputs().get(1).output().columns())));
      reduced =
          node.with(
              List.of(cheapest(node.input(), 0, pruning(node.input(), 0, tests))), node.output());
    }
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
    List<RuntimeFilterBuilder.Reduced> options = new ArrayList<>();
    for (Operator.JoinKey key : join.keys()) {
      if (!key.nullsMatch()
          && key.left() instanceof Column left
          && key.right() instanceof Column right) {
        List<KeyLineage> targets = new ArrayList<>();
        addTargets(KeyLineage.start(node, side, side == 0 ? left : right), targets);
        if (!targets.isEmpty()) {
          options.addAll(
              options(targets, KeyLineage.start(node, 1 - side, side == 0 ? right : left)));
        }
      }
    }
    if (node.inputs().get(side).cost() >= cheapestToPrune) {
      options.addAll(
          pruning(
              node,
              side,
              concat(
                  mapAll(join.keys(), Operator.JoinKey::asComparison),
                  Junction.conjuncts(join.residual()))));
    }
    return cheapest(node, side, options);
  }

  private Candidate cheapest(Candidate node, int side, List<RuntimeFilterBuilder.Reduced> options) {
    Candidate best = node;
    double least = node.cost() - leastGain;
    for (RuntimeFilterBuilder.Reduced option : options) {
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
    return best;
  }

  /** The filters that let a scan below one input skip shards or partitions, by a join's tests. */
  private List<RuntimeFilterBuilder.Reduced> pruning(
      Candidate join, int side, List<? extends Expression> conjuncts) {
    List<RuntimeFilterBuilder.Reduced> options = new ArrayList<>();
    for (Expression conjunct : conjuncts) {
      if (conjunct instanceof Comparison written
          && written.isMovable()
          && (written.comparator() == Comparison.Comparator.EQ
              || written.comparator().needsOrder())) {
        for (Comparison test : List.of(written, written.mirrored())) {
          Column tested = onlyColumn(test.left(), join.inputs().get(side));
          Column key = onlyColumn(test.right(), join.inputs().get(1 - side));
          if (tested != null && key != null) {
            addPruning(
                KeyLineage.start(join, side, tested),
                KeyLineage.start(join, 1 - side, key),
                test,
                options);
          }
        }
      }
    }
    return options;
  }

  /**
   * The one column of an input that an expression reads, unless it could tell equal values apart.
   */
  private static @Nullable Column onlyColumn(Expression side, Candidate input) {
    Column column = side.columns().size() == 1 ? side.columns().asList().get(0) : null;
    return column != null
            && input.output().columns().contains(column)
            && (side == column || column.type().equalValuesAreSame())
        ? column
        : null;
  }

  private void addPruning(
      KeyLineage target,
      KeyLineage other,
      Comparison written,
      List<RuntimeFilterBuilder.Reduced> options) {
    Candidate rows = target.node();
    if (rows.cost() < cheapestToPrune) {
      return;
    }
    target.below().forEach(next -> addPruning(next, other, written, options));
    if (!target.isOpen()
        || !isWorthPruning(rows)
        || !(RuntimePruning.isDividedBy(rows, target.column()) || RuntimePruning.mayLookUp(rows))) {
      return;
    }
    List<Source> sources = new ArrayList<>();
    addSources(other, sources);
    for (Source source : sources) {
      Comparison test = between(written, target.column(), source.step.column());
      Partitioning lying = source.step.node().partitioning();
      // A bound is tested against each key, and copies cannot be sent on.
      if (test != null
          && (test.isEquality() || source.step.node().output().rows() <= 1)
          && (!lying.isReplicated() || lying == rows.partitioning().onEach())) {
        double fraction = fractionPassing(test, source.keys);
        if (RuntimePruning.cheapest(rows, test, source.keys, fraction, planning.engine()) != rows) {
          builder.exactly(source.step, source.keys, target, test, fraction).ifPresent(options::add);
        }
      }
    }
  }

  /** A join's test on columns further down. Only a plain equality holds of equal columns too. */
  private static @Nullable Comparison between(Comparison test, Column target, Column source) {
    if (test.isEquality() && test.left() instanceof Column && test.right() instanceof Column) {
      return areComparable(source, target) ? Comparison.equal(target, source) : null;
    }
    return test.left().columns().contains(target) && test.right().columns().contains(source)
        ? test
        : null;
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
            fraction < 1
                    && source.step.isOpen()
                    && areComparable(source.step.column(), target.column())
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
    double keys = below.isEmpty() ? keysAtStart(step) : Double.POSITIVE_INFINITY;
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
      if (builder.canCollectFrom(step)) {
        sources.add(new Source(step, keys));
      }
    }
    return keys;
  }

  private double keysAtStart(KeyLineage step) {
    RelationEstimate origin = origins.apply(step.column());
    return origin != null && !origin.isGuess() && origin.rows() <= 1
        ? 1
        : known(step.column()).map(ColumnEstimate::distinct).orElse(Double.POSITIVE_INFINITY);
  }

  /** How many values an expression of one column can have; 0 if that would be a guess. */
  private double domainOf(Expression key) {
    if (key instanceof Column column) {
      return known(column).map(ColumnEstimate::domain).orElse(0.0);
    }
    RelationEstimate origin =
        key.columns().size() == 1 ? origins.apply(key.columns().asList().get(0)) : null;
    if (origin == null || origin.isGuess()) {
      return 0;
    }
    Column result = new Column("key", key.type());
    ColumnEstimate estimate =
        planning
            .estimate(
                new Project(
                    InlineRows.empty(origin.columns().keySet()),
                    ImmutableList.of(new Assignment(result, key))),
                List.of(origin))
            .column(result);
    return estimate.guess() == null ? estimate.domain() : 0;
  }

  private Optional<ColumnEstimate> known(Column column) {
    return Optional.ofNullable(origins.apply(column))
        .filter(origin -> !origin.isGuess())
        .map(origin -> origin.column(column))
        .filter(estimate -> estimate.guess() == null);
  }
}
