package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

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
import dev.shardplan.optimizer.distribution.Rivals;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the memo's choices, which are only numbers and places, into operators. */
final class WinnerBuilder {
  private final SearchSpace space;
  private final JoinStep step;
  private final Memo memo;
  private final @Nullable Rivals rivals;
  private final Map<SubJoin, Output> outputs = new IdentityHashMap<>();

  WinnerBuilder(SearchSpace space, Memo memo, @Nullable Rivals rivals) {
    this.space = space;
    this.step = space.step;
    this.memo = memo;
    this.rivals = rivals;
  }

  Candidate build(SubJoin subJoin, Choice choice) {
    Candidate known = choice.plan;
    if (known == null) {
      Recipe recipe = Recipe.of(choice, subJoin.rows, space);
      known = join(subJoin, choice.place, recipe);
      choice.plan = known;
      if (rivals != null) {
        int wanted = rivals.wanted();
        JoinRivals.Priced winner = new JoinRivals.Priced(recipe, choice.cost);
        rivals.add(known, () -> rivalsOf(subJoin, choice.place, winner, wanted));
      }
    }
    return known;
  }

  private List<Rivals.Rival> rivalsOf(
      SubJoin subJoin, Place place, JoinRivals.Priced winner, int wanted) {
    return mapAll(
        keepIf(
            JoinRivals.cheapest(wanted, subJoin, place, memo, space),
            other -> !other.recipe().equals(winner.recipe())),
        other ->
            new Rivals.Rival(
                other.cost() - winner.cost(), () -> join(subJoin, place, other.recipe())));
  }

  private Candidate join(SubJoin result, Place place, Recipe recipe) {
    Candidate left = build(recipe.left(), recipe.leftFrom());
    Candidate right = build(recipe.right(), recipe.rightFrom());
    step.pointAt(recipe.left(), recipe.right(), result.rows);
    Spread on =
        recipe.spread() == null
            ? step.spreadAt(recipe.leftAt(), recipe.rightAt())
            : place.layout.spread();
    Side copied = JoinStep.copiedSide(recipe.leftAt(), recipe.rightAt());
    step.chooseAlgorithm(on, copied);
    Candidate.Price price =
        JoinStep.fixedPrice(on, step.algorithm, step.build, copied, space.model);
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
            delivered(left, Side.LEFT, recipe, operator),
            delivered(right, Side.RIGHT, recipe, operator));
    Output output =
        outputs.computeIfAbsent(
            result,
            unused -> new Output(space.carried.columns(result.members), result.rows, result.width));
    Distribution distribution = distribution(place, output.columns());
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
    ImmutableList.Builder<Operator.JoinKey> keys =
        ImmutableList.builderWithExpectedSize(step.keyCount);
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

  private Candidate delivered(Candidate rows, Side side, Recipe recipe, Operator.Join join) {
    boolean isLeft = side == Side.LEFT;
    SubJoin input = isLeft ? recipe.left() : recipe.right();
    Place place = isLeft ? recipe.leftAt() : recipe.rightAt();
    SpreadJoin spread = recipe.spread();
    if (spread == null && (isLeft ? recipe.leftFrom() : recipe.rightFrom()).place == place) {
      return rows;
    }
    List<Expression> keys =
        mapAll(
            mapAll(
                Ints.asList(place.classes), number -> join.keys().get(step.indexOf(side, number))),
            key -> isLeft ? key.left() : key.right());
    if (spread == null) {
      return rows.sent(
          place.layout.send(keys, null),
          place.layout,
          place.loadOf(input.members).layout,
          1,
          space.model);
    }
    Operator.HeavyKeys heavy = spread.side() == side ? spread.spread() : spread.replicated();
    return rows.sent(
        place.layout.send(keys, heavy.values().isEmpty() ? null : heavy),
        place.layout,
        place.layout,
        spread.side() == side ? 1 : spread.replicatedRows() / input.rows,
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
