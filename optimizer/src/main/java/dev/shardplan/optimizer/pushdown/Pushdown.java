package dev.shardplan.optimizer.pushdown;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Phase;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.TableRead;
import dev.shardplan.optimizer.normalize.AggregatePhases;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Fragmenter;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import dev.shardplan.optimizer.physical.ScanPrice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Charges a plan for the rows that leave its sources, and moves joins, aggregates and limits into a
 * source where that makes them cheaper. An operator is priced alike on either side of that border.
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
  private final PlanningContext planning;
  private final Pricer pricer;
  private final Map<List<?>, TableRead> reads = new HashMap<>();

  public Pushdown(PlanningContext planning, Collection<TableRead> reads) {
    this.planning = planning;
    this.pricer = planning.pricer();
    reads.forEach(
        read ->
            this.reads.put(List.of(read.table(), read.scan().positions(), read.filter()), read));
  }

  /** The plan with its fetches paid for and, if it may push, with what is cheaper pushed. */
  public static Candidate apply(
      Candidate root, PlanningContext planning, Collection<TableRead> reads, boolean mayPush) {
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
    return (endsInLimit(node.operator())
            ? withPushedLimit(node)
            : pushed(node).or(() -> pushedInPart(node)))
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
    if (!scan.lookupKeys().isEmpty()) {
      return pricer.fetched(node, node.output());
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
    return pricer.fetched(node, leaving.withRows(leaving.rows() * ScanPrice.shareReadBy(node)));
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

  public static boolean endsInLimit(Operator top) {
    return top instanceof Operator.Limit
        || top instanceof Operator.Sort
        || top instanceof LimitOperator.GenericLimit;
  }

  /** Each shard gives only its first rows, and the machine takes the first of those. */
  private Optional<Candidate> withPushedLimit(Candidate node) {
    Operator first = firstPhaseOf(node.operator());

    long most = limitOf(first);
    if (most == 0 || most == Sort.NO_LIMIT) {
      return Optional.empty();
    }
    Candidate rows = node.input();
    return pushed(
            pricer.then(
                rows,
                first,
                rows.output()
                    .withRows(
                        Math.min(
                            rows.output().rows(),
                            (double) most * rows.spread().machines().size()))))
        .map(pushed -> node.with(List.of(pushed), node.output()));
  }

  private static Operator firstPhaseOf(Operator top) {
    if (top instanceof LimitOperator.GenericLimit generic) {
      return new LimitOperator.GenericLimit(generic.keys(), generic.slice(), true);
    }
    return top instanceof Operator.Limit limit
        ? new Operator.Limit(0, LongMath.saturatedAdd(limit.offset(), limit.limit()))
        : top;
  }

  private static long limitOf(Operator top) {
    if (top instanceof LimitOperator.GenericLimit generic) {
      return limitOf(generic.plain());
    }
    return top instanceof Operator.Sort sort ? sort.limit() : ((Operator.Limit) top).limit();
  }

  public Optional<Candidate> pushed(Candidate tree) {
    boolean isLimited = endsInLimit(tree.operator());
    if (!isLimited && !combinesRows(tree)) {
      return Optional.empty();
    }
    return (isLimited ? ShardLocal.underLimit(tree.input()) : ShardLocal.of(tree))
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
              if (isLimited) {
                rows =
                    Math.min(
                        tree.input().output().rows(),
                        (double) limitOf(tree.operator()) * local.runs());
              }
              Output groups = tree.output().withRows(rows);
              return pricer.fetched(pricer.then(tree, new Operator.Pushed(), groups), groups);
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
    Function<ImmutableList<Column>, Output> groups =
        columns -> new Output(columns, node.output().rows(), node.output().width());
    Candidate partial =
        pricer.then(
            node.input(),
            new Operator.Aggregate(Phase.PARTIAL, whole.keys(), phases.partial()),
            groups.apply(concat(whole.keys(), mapAll(phases.partial(), AggregateCall::column))));
    return pushed(partial)
        .map(parts -> pricer.finishGroups(parts, whole.keys(), phases, node.output(), groups));
  }
}
