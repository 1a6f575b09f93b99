package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.FilterOrder;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.physical.Alternatives;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the memo's entries, which are only numbers and distributions, into operators. */
final class WinnerBuilder {
  private final SearchSpace space;
  private final JoinStep step;
  private final Memo memo;
  private final @Nullable Alternatives alternatives;
  private final Map<SubJoin, Output> outputs = new IdentityHashMap<>();

  WinnerBuilder(SearchSpace space, Memo memo, @Nullable Alternatives alternatives) {
    this.space = space;
    this.step = space.step;
    this.memo = memo;
    this.alternatives = alternatives;
  }

  Candidate build(SubJoin subJoin, MemoEntry entry) {
    Candidate known = entry.plan;
    if (known == null) {
      JoinImplementation implementation = JoinImplementation.of(entry, subJoin.rows, space);
      known = join(subJoin, entry.distribution, implementation);
      entry.plan = known;
      if (alternatives != null) {
        int wanted = alternatives.wanted();
        JoinAlternatives.Priced winner = new JoinAlternatives.Priced(implementation, entry.cost);
        alternatives.add(known, () -> alternativesTo(subJoin, entry.distribution, winner, wanted));
      }
    }
    return known;
  }

  private List<Alternatives.Alternative> alternativesTo(
      SubJoin subJoin, MemoDistribution distribution, JoinAlternatives.Priced winner, int wanted) {
    return mapAll(
        keepIf(
            JoinAlternatives.cheapest(wanted, subJoin, distribution, memo, space),
            other -> !other.implementation().equals(winner.implementation())),
        other ->
            new Alternatives.Alternative(
                other.cost() - winner.cost(),
                () -> join(subJoin, distribution, other.implementation())));
  }

  /**
   * A plan may happen to lie on more keys than its entry says. The block's reader must not rest on
   * those, as the entry's alternatives need not have them.
   */
  private Candidate join(
      SubJoin result, MemoDistribution distribution, JoinImplementation implementation) {
    Candidate join = derived(result, distribution, implementation);
    return result.members != space.block.all()
        ? join
        : join.with(
            join.output(),
            Distribution.of(
                    distribution.partitioning,
                    mapAll(
                        Ints.asList(distribution.classes),
                        number ->
                            ImmutableSet.copyOf(
                                Iterables.filter(space.keys.expressions(number), Column.class))))
                .among(join.output().columns()));
  }

  private Candidate derived(
      SubJoin result, MemoDistribution distribution, JoinImplementation implementation) {
    Candidate left = build(implementation.left(), implementation.leftFrom());
    Candidate right = build(implementation.right(), implementation.rightFrom());
    step.pointAt(implementation.left(), implementation.right(), result.rows);
    Spread on =
        implementation.skewJoin() == null
            ? step.spreadAt(implementation.leftAt(), implementation.rightAt())
            : distribution.partitioning.spread();
    step.chooseAlgorithm(
        on,
        Pricer.copiedSide(
            implementation.leftAt().partitioning, implementation.rightAt().partitioning));
    Side lookedUp = implementation.lookedUp();
    if (lookedUp != null) {
      step.algorithm = Operator.JoinAlgorithm.LOOKUP;
      step.build = lookedUp;
      Candidate scan = space.lookups.scanOf(implementation, lookedUp);
      left = lookedUp == Side.LEFT ? scan : left;
      right = lookedUp == Side.RIGHT ? scan : right;
    }
    List<Expression> predicates =
        keepIf(
            space.block.predicates(),
            predicate ->
                applies(predicate, result)
                    && !applies(predicate, step.left)
                    && !applies(predicate, step.right));
    boolean isInner = step.attached == JoinGraph.INNER;
    Operator.Join operator =
        operator(isInner ? predicates : Junction.conjuncts(step.attachment().condition()));
    List<Candidate> inputs =
        ImmutableList.of(
            delivered(left, right, Side.LEFT, implementation, operator),
            delivered(right, left, Side.RIGHT, implementation, operator));
    Output output =
        outputs.computeIfAbsent(
            result,
            unused -> new Output(space.carried.columns(result.members), result.rows, result.width));
    Origin origin = new Origin.Join(implementation.left().members, implementation.right().members);
    if (isInner || predicates.isEmpty()) {
      return space.pricer.join(operator, inputs, output, origin, space.skews);
    }
    Expression condition = Junction.and(predicates);
    Output unfiltered =
        new Output(
            Sets.union(ImmutableSet.copyOf(output.columns()), condition.columns())
                .immutableCopy()
                .asList(),
            output.rows(),
            output.width());
    return space.pricer.laterPhase(
        space.pricer.join(operator, inputs, unfiltered, origin, space.skews),
        new Operator.Filter(condition),
        output);
  }

  private boolean applies(Expression predicate, SubJoin subJoin) {
    return Long.bitCount(subJoin.members) > 1
        && (subJoin.members & space.block.free()) != 0
        && (space.block.membersOf(predicate) & ~subJoin.members) == 0;
  }

  private Operator.Join operator(List<Expression> conjuncts) {
    ImmutableList.Builder<Operator.JoinKey> keys =
        ImmutableList.builderWithExpectedSize(step.keyCount);
    for (int index = 0; index < step.keyCount; index++) {
      keys.add(step.key(index));
    }
    List<Expression> rest = keepIf(conjuncts, conjunct -> !step.isKey(conjunct));
    Expression residual =
        FilterOrder.cheapestFirst(
            Junction.and(
                concat(
                    keepIf(rest, Expression::isMovable),
                    keepIf(rest, conjunct -> !conjunct.isMovable()))));
    if (step.attached == JoinGraph.INNER) {
      return new Operator.Join(
          JoinKind.INNER, step.algorithm, step.build, keys.build(), residual, Literal.TRUE, null);
    }
    Join join = step.attachment();
    Expression test =
        Objects.requireNonNullElse(
            space.keys.oriented(join.test(), 1L << step.attached), join.test());
    return new Operator.Join(
        join.kind(), step.algorithm, step.build, keys.build(), residual, test, join.mark());
  }

  private Candidate delivered(
      Candidate rows,
      Candidate other,
      Side side,
      JoinImplementation implementation,
      Operator.Join join) {
    boolean isLeft = side == Side.LEFT;
    SubJoin input = isLeft ? implementation.left() : implementation.right();
    MemoDistribution distribution = isLeft ? implementation.leftAt() : implementation.rightAt();
    SkewJoin skewJoin = implementation.skewJoin();
    if (skewJoin == null
        && (isLeft ? implementation.leftFrom() : implementation.rightFrom()).distribution
            == distribution) {
      return rows;
    }
    List<Expression> keys =
        mapAll(
            mapAll(
                Ints.asList(distribution.classes),
                number -> join.keys().get(step.indexOf(side, number))),
            key -> isLeft ? key.left() : key.right());
    Operator.HeavyKeys heavy =
        skewJoin == null
            ? null
            : skewJoin.side() == side ? skewJoin.spread() : skewJoin.replicated();
    Partitioning target = distribution.partitioning;
    Operator.Send send =
        target.send(keys, heavy == null || heavy.values().isEmpty() ? null : heavy);
    return space.pricer.sentToJoin(
        rows,
        target.isReachable() ? send : send.withTable(tableLyingAs(other, target)),
        target,
        space.skews,
        input.members,
        skewJoin != null);
  }

  /** Rows come to lie by a table's own function only through a scan of such a table. */
  private static Table tableLyingAs(Candidate rows, Partitioning target) {
    for (Candidate node : rows.nodes()) {
      if (node.operator() instanceof Operator.Scan scan
          && target.hasShardsOf((ClusterTable) scan.table())) {
        return scan.table();
      }
    }
    throw new IllegalStateException("no table lies as the rows do");
  }
}
