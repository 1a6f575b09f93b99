package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Output;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns the memo's winning choices, which are only numbers and places, into operators. */
final class WinnerBuilder {
  private final SearchSpace space;
  private final JoinStep step;
  private final Map<SubJoin.Choice, Candidate> built = new IdentityHashMap<>();

  WinnerBuilder(SearchSpace space) {
    this.space = space;
    this.step = space.step;
  }

  Candidate build(SubJoin subJoin, SubJoin.Choice choice) {
    Candidate known = choice.leaf != null ? choice.leaf : built.get(choice);
    if (known == null) {
      known = join(subJoin, choice);
      built.put(choice, known);
    }
    return known;
  }

  private Candidate join(SubJoin result, SubJoin.Choice choice) {
    SubJoin left = requireNonNull(choice.left);
    SubJoin right = requireNonNull(choice.right);
    Place leftAt = requireNonNull(choice.leftAt);
    Place rightAt = requireNonNull(choice.rightAt);
    step.pointAt(left, right, space.graph.joinOf(left.members, right.members), result.rows);
    SpreadJoin spread = choice.spread;
    Spread on =
        spread == null
            ? SubJoin.spreadOf(left, leftAt, right, rightAt)
            : choice.place.layout.spread();
    step.price(on, JoinStep.copiedSide(leftAt, rightAt));
    Candidate.Price price = step.lastPrice(on);
    List<Expression> predicates =
        keepIf(
            space.block.predicates(),
            predicate ->
                applies(predicate, result)
                    && !applies(predicate, left)
                    && !applies(predicate, right));
    boolean isInner = step.attached == JoinGraph.INNER;
    Operator.Join operator =
        operator(isInner ? predicates : Junction.conjuncts(step.attachment().condition()));
    List<Expression> leftKeys = sendKeys(leftAt, step.leftClasses, operator, Side.LEFT);
    List<Expression> rightKeys = sendKeys(rightAt, step.rightClasses, operator, Side.RIGHT);

    // From here on the step points elsewhere.
    List<Candidate> inputs =
        spread == null
            ? ImmutableList.of(
                delivered(left, leftAt, choice.leftCost, leftKeys),
                delivered(right, rightAt, choice.rightCost, rightKeys))
            : ImmutableList.of(
                delivered(left, leftAt, spread, Side.LEFT, leftKeys),
                delivered(right, rightAt, spread, Side.RIGHT, rightKeys));
    Output output = new Output(space.carried.columns(result.members), result.rows, result.width);
    Distribution distribution = distribution(choice.place, output.columns());
    if (isInner || predicates.isEmpty()) {
      return new Candidate(operator, inputs, output, distribution, price);
    }
    Expression condition = Junction.and(predicates);
    Output unfiltered =
        new Output(
            Sets.union(ImmutableSet.copyOf(output.columns()), condition.columns())
                .immutableCopy()
                .asList(),
            output.rows(),
            output.width());
    return new Candidate(operator, inputs, unfiltered, distribution, price)
        .then(new Operator.Filter(condition), output, Candidate.Price.FREE);
  }

  private boolean applies(Expression predicate, SubJoin subJoin) {
    return Long.bitCount(subJoin.members) > 1
        && (subJoin.members & space.block.free()) != 0
        && (space.block.membersOf(predicate) & ~subJoin.members) == 0;
  }

  private Operator.Join operator(List<Expression> conjuncts) {
    ImmutableList.Builder<Operator.JoinKey> keys = ImmutableList.builder();
    for (int index = 0; index < step.keyCount; index++) {
      keys.add(step.key(index));
    }
    List<Expression> rest = keepIf(conjuncts, conjunct -> !step.isKey(conjunct));
    Expression residual =
        Junction.and(
            concat(
                keepIf(rest, Expression::isMovable),
                keepIf(rest, conjunct -> !conjunct.isMovable())));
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

  /** What an input would be hashed on to reach a place. Nothing, if its key is not this join's. */
  private List<Expression> sendKeys(Place place, int[] classes, Operator.Join join, Side side) {
    List<Expression> keys = new ArrayList<>();
    for (int number : place.classes) {
      int index = step.indexOf(classes, number);
      if (index < 0) {
        return List.of();
      }
      keys.add(side == Side.LEFT ? join.keys().get(index).left() : join.keys().get(index).right());
    }
    return keys;
  }

  private Candidate delivered(SubJoin input, Place place, double cost, List<Expression> keys) {
    SubJoin.Choice own = input.at(place);
    if (own != null && own.cost == cost) {
      return build(input, own);
    }
    return build(input, requireNonNull(input.bestSender(place, space.model)))
        .sent(
            place.layout.send(keys, null),
            place.layout,
            place.loadOf(input.members).layout,
            1,
            space.model);
  }

  private Candidate delivered(
      SubJoin input, Place place, SpreadJoin join, Side side, List<Expression> keys) {
    boolean spreads = join.side() == side;
    Operator.HeavyKeys heavy = spreads ? join.spread() : join.replicated();
    return build(input, spreads ? join.spreader() : join.replicator())
        .sent(
            place.layout.send(keys, heavy.values().isEmpty() ? null : heavy),
            place.layout,
            place.layout,
            spreads ? 1 : join.replicatedRows() / input.rows,
            space.model);
  }

  private Distribution distribution(Place place, List<Column> columns) {
    return Distribution.of(
        place.layout,
        mapAll(
            Ints.asList(place.classes),
            number ->
                ImmutableSet.copyOf(keepIf(columns, space.keys.expressions(number)::contains))));
  }
}
