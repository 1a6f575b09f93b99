package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Phase;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.rewrite.AggregatePhases;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Charges a plan for the rows that leave its sources, and moves joins and aggregates into a source
 * where that makes them cheaper. An operator is priced alike on either side of that border.
 *
 * <pre>
 * Aggregate (partial)            Pushed                    fetches a few groups
 *   Join                    =>     Aggregate (partial)
 *     Scan   fetches rows            Join
 *     Scan   fetches rows              Scan, Scan
 * </pre>
 *
 * <p>It runs on the winner of the search, so it takes the order of joins as given.
 */
public final class Pushdown {
  private final Planning planning;
  private final CostModel model;
  private final Map<List<?>, TableRead> reads = new HashMap<>();

  public Pushdown(Planning planning, Collection<TableRead> reads) {
    this.planning = planning;
    this.model = planning.model();
    reads.forEach(
        read ->
            this.reads.put(List.of(read.table(), read.scan().positions(), read.filter()), read));
  }

  /** The plan with its fetches paid for and, if it may push, with what is cheaper pushed. */
  static Candidate apply(
      Candidate root, Planning planning, Collection<TableRead> reads, boolean mayPush) {
    if (!Iterables.any(reads, read -> read.table().sourceOf(0).isPresent())) {
      return root;
    }
    Pushdown pushdown = new Pushdown(planning, reads);
    return root.rewrite(
        (node, rebuilt) -> {
          Candidate outside =
              node.operator() instanceof Operator.Scan scan
                  ? pushdown.fetching(node, scan)
                  : rebuilt;
          return mayPush ? pushdown.cheaperOf(outside, node) : outside;
        });
  }

  private Candidate cheaperOf(Candidate outside, Candidate node) {
    return pushed(node)
        .or(() -> pushedInPart(node))
        .filter(pushed -> pushed.cost() < outside.cost())
        .orElse(outside);
  }

  /** A scannable source hands over all it has; a filterable one what is left by what it takes. */
  public Candidate fetching(Candidate node, Operator.Scan scan) {
    TableRead read =
        requireNonNull(reads.get(List.of(scan.table(), scan.positions(), scan.filter())));
    Source source = read.table().sourceOf(0).orElse(null);
    if (source == null) {
      return node;
    }
    RelationEstimate stored = planning.estimate(read.scan(), ImmutableList.of());
    Output leaving =
        new Output(
            node.output().columns(),
            stored.rows() * read.fraction(),
            stored.width(read.scan().columns()));
    if (read.table().level() != TableLevel.SCANNABLE
        && source.table() instanceof FilterableTable table) {
      leaving = filtered(node, read, stored, table);
    }
    return charged(
        node,
        read.readings().stream()
            .filter(reading -> reading.reads().equals(scan.shards()))
            .findFirst()
            .map(reading -> reading.loaded().spread())
            .orElse(node.spread()),
        leaving);
  }

  private Output filtered(
      Candidate node, TableRead read, RelationEstimate stored, FilterableTable table) {
    List<Expression> taken = new ArrayList<>();
    Set<Column> wanted = new LinkedHashSet<>(node.output().columns());
    for (Expression conjunct : Junction.conjuncts(read.filter())) {
      if (conjunct.isMovable() && table.takes(conjunct, read.scan().positions())) {
        taken.add(conjunct);
      } else {
        wanted.addAll(conjunct.columns());
      }
    }
    double rows =
        taken.isEmpty()
            ? stored.rows()
            : planning
                .estimate(new Filter(read.scan(), Junction.and(taken)), ImmutableList.of(stored))
                .rows();
    return Output.of(List.copyOf(wanted), stored)
        .withRows(Math.min(rows, stored.rows() * read.fraction()));
  }

  private Candidate charged(Candidate scan, Spread on, Output leaving) {
    return new Candidate(
        scan.operator(),
        scan.inputs(),
        scan.output(),
        scan.distribution(),
        (in, out, meter) ->
            scan.price().seconds(in, out, meter)
                + model.fetch(on, leaving.rows(), leaving.width(), meter));
  }

  public Optional<Candidate> pushed(Candidate tree) {
    if (!combinesRows(tree)) {
      return Optional.empty();
    }
    return ShardLocal.of(tree)
        .filter(local -> local.isTranslated(new Fragmenter(tree).fragments().get(0).root()))
        .map(
            local -> {
              boolean isPartial =
                  tree.operator() instanceof Operator.Aggregate aggregate
                      && aggregate.phase() == Phase.PARTIAL;
              // Each shard of a machine gives its own partial groups.
              double rows =
                  isPartial
                      ? Math.min(
                          tree.output().rows()
                              * Math.max(
                                  1, local.runs() / (double) tree.spread().machines().size()),
                          Math.max(local.runs(), tree.inputs().get(0).output().rows()))
                      : tree.output().rows();
              return tree.then(
                  new Operator.Pushed(),
                  tree.output().withRows(rows),
                  (in, out, meter) ->
                      model.fetch(tree.spread(), rows, tree.output().width(), meter));
            });
  }

  /** A filter alone goes down with its scan, where the executor can still check each row. */
  private static boolean combinesRows(Candidate tree) {
    Operator operator = tree.operator();
    return operator instanceof Operator.Join
        || operator instanceof Operator.Aggregate
        || ((operator instanceof Operator.Filter || operator instanceof Operator.Project)
            && combinesRows(tree.inputs().get(0)));
  }

  /** Groups that are whole on a machine may span its shards, or have calls that a source lacks. */
  private Optional<Candidate> pushedInPart(Candidate node) {
    if (!(node.operator() instanceof Operator.Aggregate whole)
        || whole.phase() != Phase.COMPLETE
        || !Iterables.all(whole.calls(), AggregateCall::isDecomposable)) {
      return Optional.empty();
    }
    AggregatePhases phases = AggregatePhases.of(whole.calls());
    Candidate partial =
        AggregatePlanner.group(
            node.input(),
            new Operator.Aggregate(Phase.PARTIAL, whole.keys(), phases.partial()),
            groups(node, whole, phases.partial()),
            model);
    return pushed(partial)
        .map(
            parts -> {
              Output merged =
                  phases.finishing().isEmpty()
                      ? node.output()
                      : groups(node, whole, phases.merging());
              Candidate merging =
                  AggregatePlanner.group(
                      parts,
                      new Operator.Aggregate(Phase.FINAL, whole.keys(), phases.merging()),
                      merged,
                      model);
              return phases.finishing().isEmpty()
                  ? merging
                  : RowPlanner.project(merging, phases.finishing(), node.output(), model);
            });
  }

  private static Output groups(
      Candidate node, Operator.Aggregate whole, List<AggregateCall> calls) {
    return new Output(
        concat(whole.keys(), mapAll(calls, AggregateCall::column)),
        node.output().rows(),
        node.output().width());
  }
}
