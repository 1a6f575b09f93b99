package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.optimizer.access.AccessPaths;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gets a plan to give its rows in an order without a sort on top (Selinger's interesting orders).
 * The wish is passed down through filters and projections to a window, a grouping or a join, which
 * can work on sorted rows and then keeps their order. One sort lower down, or none, then serves
 * them all.
 *
 * <p>The shape of the plan stays: its join order, and where its rows are sent.
 */
public record Orders(Pricer pricer, boolean usesIndexes) {
  /** Stands among the untried rules for reading an index for its order. */
  public static final String OF_INDEXES = "orders of indexes";

  private static final ImmutableSet<JoinKind> KEEP_LEFT_ORDER =
      Sets.immutableEnumSet(JoinKind.INNER, JoinKind.LEFT, JoinKind.SEMI, JoinKind.ANTI);

  /** Whether a grouping, a window or a join of the plan relies on the order of an index. */
  public static boolean reliesOnIndex(Candidate plan) {
    return reliesOnIndex(plan, false);
  }

  private static boolean reliesOnIndex(Candidate node, boolean isRelied) {
    boolean isSorted = !node.operator().sortedBy().isEmpty();
    return node.inputs().isEmpty()
        ? isRelied && isSorted
        : Iterables.any(node.inputs(), input -> reliesOnIndex(input, isRelied || isSorted));
  }

  /** A window or a grouping that relies on an order which its input can have anyway; else null. */
  public @Nullable Candidate onSortedInput(Candidate rows) {
    if (!mayHaveOrder(rows.input())) {
      return null;
    }
    WantedOrder wanted = WantedOrder.by(rows.operator());
    Candidate input = wanted.size() == 0 ? null : provided(rows.input(), wanted);
    return input == null || !isPricedEvenly(rows)
        ? null
        : streaming(rows, input, ImmutableList.copyOf(input.order().subList(0, wanted.size())));
  }

  /** A join that merges inputs of which one is sorted anyway; else null. */
  public @Nullable Candidate onSortedInputs(Candidate rows) {
    return rows.operator() instanceof Operator.Join join
            && (sortsAnyway(rows.input()) || sortsAnyway(rows.inputs().get(1)))
            && canMerge(join)
        ? provided(
            rows,
            new WantedOrder(
                ImmutableSet.copyOf(mapAll(join.keys(), key -> (Column) key.left())), List.of()))
        : null;
  }

  /** A quick test of whether any order could be {@link #provided}. */
  public static boolean mayHaveOrder(Candidate rows) {
    Operator operator = rows.operator();
    if (operator instanceof Operator.Filter || operator instanceof Operator.Project) {
      return mayHaveOrder(rows.input());
    }
    return operator instanceof Operator.Window
        || operator instanceof Operator.Aggregate
        || (operator instanceof Operator.Join && mayGainByMerging(rows))
        || ScanPrice.indexesOf(rows) != null
        || !rows.order().isEmpty();
  }

  /** Two sorts are dearer than a hash table and one sort, unless the join adds rows. */
  private static boolean mayGainByMerging(Candidate join) {
    Candidate right = join.inputs().get(1);
    return join.output().rows() >= join.input().output().rows() + right.output().rows()
        || sortsAnyway(join.input())
        || sortsAnyway(right);
  }

  /** The same rows in the same place, in the order; or null if that takes a sort on top. */
  public @Nullable Candidate provided(Candidate rows, WantedOrder wanted) {
    if (wanted.isMetBy(rows.order())) {
      return rows;
    }
    Operator operator = rows.operator();
    if (!mayHaveOrder(rows)
        || !pricer.topology().cluster().engine().has(Engine.Extra.SORTED_INPUTS)
        || mayRunInSource(rows)) {
      return null;
    }
    if (rows.inputs().isEmpty()) {
      return usesIndexes ? IndexOrders.scanInOrder(rows, wanted) : null;
    }
    if (operator instanceof Operator.Join join) {
      return merging(rows, join, wanted);
    }
    if (!rows.input().output().columns().containsAll(wanted.columns())) {
      return null;
    }
    if (operator instanceof Operator.Filter || operator instanceof Operator.Project) {
      Candidate input = provided(rows.input(), wanted);
      return input == null ? null : rows.with(List.of(input), rows.output());
    }
    boolean isWhole =
        operator instanceof Operator.Window
            || (operator instanceof Operator.Aggregate grouping
                && grouping.phase() != Operator.Phase.PARTIAL
                && grouping.keys().containsAll(wanted.columns()));
    ImmutableList<SortKey> order = isWhole ? WantedOrder.by(operator).with(wanted) : null;
    return order == null || !isOrdered(order) || !isPricedEvenly(rows)
        ? null
        : streaming(rows, sorted(rows.input(), order), order);
  }

  private Candidate streaming(Candidate rows, Candidate input, ImmutableList<SortKey> order) {
    Operator operator =
        rows.operator() instanceof Operator.Window window
            ? new Operator.Window(window.partition(), window.order(), window.calls(), order)
            : rows.operator() instanceof Operator.Aggregate grouping
                ? new Operator.Aggregate(grouping.phase(), grouping.keys(), grouping.calls(), order)
                : rows.operator();
    return pricer.derive(operator, List.of(input), rows.output(), rows.origin());
  }

  private @Nullable Candidate merging(Candidate rows, Operator.Join join, WantedOrder wanted) {
    if (!mayGainByMerging(rows)
        || !canMerge(join)
        || Iterables.any(
            rows.inputs(), input -> input.hasHeavyKeys() || input.partitioning().isReplicated())) {
      return null;
    }
    Map<Column, Operator.JoinKey> keys = new LinkedHashMap<>();
    join.keys().forEach(key -> keys.put((Column) key.left(), key));
    ImmutableList<SortKey> order = new WantedOrder(keys.keySet(), List.of()).with(wanted);
    if (order == null
        || order.size() != join.keys().size()
        || keys.size() != order.size()
        || !isOrdered(order)
        || !isPricedEvenly(rows)) {
      return null;
    }
    ImmutableList<Operator.JoinKey> inTurn =
        mapAll(order, key -> requireNonNull(keys.get(key.column())));
    List<SortKey> ofRight =
        Streams.zip(
                inTurn.stream(),
                order.stream(),
                (key, like) ->
                    new SortKey((Column) key.right(), like.descending(), like.nullsFirst()))
            .toList();
    Operator merge =
        new Operator.Join(
            join.kind(),
            Operator.JoinAlgorithm.MERGE,
            Operator.Side.RIGHT,
            inTurn,
            join.residual(),
            join.test(),
            null,
            false,
            order);
    return pricer
        .derive(
            merge,
            List.of(sorted(rows.input(), order), sorted(rows.inputs().get(1), ofRight)),
            rows.output(),
            rows.origin())
        .with(rows.output(), rows.distribution());
  }

  private boolean canMerge(Operator.Join join) {
    return KEEP_LEFT_ORDER.contains(join.kind())
        && join.algorithm() != Operator.JoinAlgorithm.LOOKUP
        && !join.keys().isEmpty()
        && join.residual().equals(Literal.TRUE)
        && pricer.topology().cluster().engine().joins().contains(Operator.JoinAlgorithm.MERGE)
        && Iterables.all(
            join.keys(), key -> key.left() instanceof Column && key.right() instanceof Column)
        && ImmutableSet.copyOf(mapAll(join.keys(), Operator.JoinKey::right)).size()
            == join.keys().size();
  }

  private static boolean sortsAnyway(Candidate rows) {
    if (rows.operator() instanceof Operator.Filter || rows.operator() instanceof Operator.Project) {
      return sortsAnyway(rows.input());
    }
    AccessPaths paths = ScanPrice.indexesOf(rows);
    return rows.operator() instanceof Operator.Window
        || (paths != null && paths.hasStoredOrder())
        || !rows.order().isEmpty();
  }

  /** A sort below it would keep it out of its database. */
  private static boolean mayRunInSource(Candidate rows) {
    Operator operator = rows.operator();
    if (operator instanceof Operator.Scan scan) {
      return ((ClusterTable) scan.table()).level() == TableLevel.TRANSLATABLE;
    }
    boolean isPushable =
        operator instanceof Operator.Filter
            || operator instanceof Operator.Project
            || operator instanceof Operator.Join
            || operator instanceof Operator.Aggregate;
    return isPushable && Iterables.all(rows.inputs(), Orders::mayRunInSource);
  }

  private static boolean isOrdered(List<SortKey> order) {
    return Iterables.all(order, key -> key.column().type().isOrdered());
  }

  /** A sort is priced on even shares, so it would hide a skew that the operator's price shows. */
  private boolean isPricedEvenly(Candidate rows) {
    return pricer.derive(rows.operator(), rows.inputs(), rows.output(), rows.origin()).ownCost()
        == rows.ownCost();
  }

  private Candidate sorted(Candidate rows, List<SortKey> order) {
    Candidate onTop =
        pricer.derive(
            new Operator.Sort(ImmutableList.copyOf(order), Sort.NO_LIMIT),
            List.of(rows),
            rows.output(),
            Origin.Step.FOR_ORDER);
    Candidate below = provided(rows, WantedOrder.exactly(order));
    return below != null && below.cost() < onTop.cost() ? below : onTop;
  }
}
