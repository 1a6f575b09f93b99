package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.logical.JoinKind;
import io.substrait.proto.ComparisonJoinKey;
import io.substrait.proto.CrossRel;
import io.substrait.proto.Expression;
import io.substrait.proto.FunctionArgument;
import io.substrait.proto.HashJoinRel;
import io.substrait.proto.JoinRel;
import io.substrait.proto.MergeJoinRel;
import io.substrait.proto.NestedLoopJoinRel;
import io.substrait.proto.Rel;
import io.substrait.proto.RelCommon;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a product, or a join by any algorithm. */
@SuppressWarnings("deprecation") // Producers still write the older lists of keys.
final class JoinReader {
  private final RelationReader relations;
  private final Supplier<String> place;

  /**
   * What all of Substrait's joins have.
   *
   * @param type a constant of one of four enumerations, which agree in names but not in numbers
   * @param condition null for TRUE
   * @param filter what is applied after the join, if anything
   */
  private record Parts(
      RelCommon common,
      Rel left,
      Rel right,
      Enum<?> type,
      List<ComparisonJoinKey> keys,
      @Nullable Expression condition,
      @Nullable Expression filter) {
    String kind() {
      return type.name().replace("JOIN_TYPE_", "");
    }
  }

  JoinReader(RelationReader relations, Supplier<String> place) {
    this.relations = relations;
    this.place = place;
  }

  Input read(Rel rel) {
    Parts join = partsOf(rel);
    Input left = relations.read(join.left, place, "left");
    Input right = relations.read(join.right, place, "right");
    Input joined =
        switch (join.kind()) {
          case "INNER" -> pairs(JoinType.INNER, join, left, right);
          case "LEFT" -> pairs(JoinType.LEFT, join, left, right);
          case "RIGHT" -> pairs(JoinType.RIGHT, join, left, right);
          case "OUTER" -> pairs(JoinType.FULL, join, left, right);
          case "LEFT_SEMI", "RIGHT_SEMI" -> oneSide(JoinType.SEMI, join, left, right);
          case "LEFT_ANTI", "RIGHT_ANTI" -> oneSide(JoinType.ANTI, join, left, right);
          case "LEFT_SINGLE", "RIGHT_SINGLE" -> attached(JoinKind.SINGLE, join, left, right);
          case "LEFT_MARK", "RIGHT_MARK" -> attached(JoinKind.MARK, join, left, right);
          default -> throw PlanReader.refusal("join", join.type);
        };
    if (join.filter != null) {
      // Elsewhere, engines differ in whether it also decides which rows match.
      if (!join.kind().equals("INNER")
          && !(rel.hasJoin() && List.of("LEFT", "RIGHT", "OUTER").contains(join.kind()))) {
        throw new UnsupportedQueryException(
            "a post-join filter on this " + Names.fold(join.kind()) + " join");
      }
      joined = joined.where(relations.expressions(joined.fields(), place).term(join.filter));
    }
    return joined.emit(join.common);
  }

  private static Parts partsOf(Rel rel) {
    if (rel.hasCross()) {
      CrossRel join = rel.getCross();
      return new Parts(
          join.getCommon(),
          join.getLeft(),
          join.getRight(),
          JoinRel.JoinType.JOIN_TYPE_INNER,
          List.of(),
          null,
          null);
    }
    if (rel.hasNestedLoopJoin()) {
      NestedLoopJoinRel join = rel.getNestedLoopJoin();
      return new Parts(
          join.getCommon(),
          join.getLeft(),
          join.getRight(),
          join.getType(),
          List.of(),
          join.hasExpression() ? join.getExpression() : null,
          null);
    }
    if (rel.hasHashJoin()) {
      HashJoinRel join = rel.getHashJoin();
      return new Parts(
          join.getCommon(),
          join.getLeft(),
          join.getRight(),
          join.getType(),
          keys(join.getKeysList(), join.getLeftKeysList(), join.getRightKeysList()),
          null,
          join.hasPostJoinFilter() ? join.getPostJoinFilter() : null);
    }
    if (rel.hasMergeJoin()) {
      MergeJoinRel join = rel.getMergeJoin();
      return new Parts(
          join.getCommon(),
          join.getLeft(),
          join.getRight(),
          join.getType(),
          keys(join.getKeysList(), join.getLeftKeysList(), join.getRightKeysList()),
          null,
          join.hasPostJoinFilter() ? join.getPostJoinFilter() : null);
    }
    JoinRel join = rel.getJoin();
    return new Parts(
        join.getCommon(),
        join.getLeft(),
        join.getRight(),
        join.getType(),
        List.of(),
        join.getExpression(),
        join.hasPostJoinFilter() ? join.getPostJoinFilter() : null);
  }

  private static List<ComparisonJoinKey> keys(
      List<ComparisonJoinKey> keys,
      List<Expression.FieldReference> left,
      List<Expression.FieldReference> right) {
    if (keys.isEmpty() && (left.isEmpty() || left.size() != right.size())) {
      throw new InvalidQueryException("the join needs keys, as many on the left as on the right");
    }
    return keys.isEmpty() ? JoinWriter.equalities(left, right) : keys;
  }

  private List<Term> conjuncts(Parts join, Input left, Input right) {
    List<Term> conjuncts = new ArrayList<>();
    for (ComparisonJoinKey key : join.keys) {
      List<Value> pair =
          List.of(
              relations.expressions(left.fields(), place).field(key.getLeft()),
              relations.expressions(right.fields(), place).field(key.getRight()));
      if (key.getComparison().hasCustomFunctionReference()) {
        throw new UnsupportedQueryException("a join key with a comparison function");
      }
      conjuncts.add(
          switch (key.getComparison().getSimple()) {
            case SIMPLE_COMPARISON_TYPE_EQ -> ExpressionReader.compare(Comparator.EQ, pair);
            case SIMPLE_COMPARISON_TYPE_IS_NOT_DISTINCT_FROM ->
                ExpressionReader.compare(Comparator.NOT_DISTINCT, pair);
            case SIMPLE_COMPARISON_TYPE_MIGHT_EQUAL ->
                ExpressionReader.compare(Comparator.EQ, pair).isDistinctFrom(false);
            default -> throw PlanReader.refusal("comparison", key.getComparison().getSimple());
          });
    }
    if (join.condition != null) {
      conjuncts.add(onBoth(left, right).term(join.condition));
    }
    return conjuncts;
  }

  private ExpressionReader onBoth(Input left, Input right) {
    return relations.expressions(concat(left.fields(), right.fields()), place);
  }

  private Input pairs(JoinType type, Parts join, Input left, Input right) {
    List<Value> values = concat(left.fields(), right.fields());
    if (type == JoinType.INNER) {
      return new Input(
          left.relation().join(right.relation(), Terms.and(conjuncts(join, left, right))), values);
    }
    // The builder may restate an outer join, under other columns of the same names.
    Input namedLeft = left.named(relations.plan().alias("left"));
    Input namedRight = right.named(relations.plan().alias("right"));
    return Input.holding(
        namedLeft
            .relation()
            .join(type, namedRight.relation(), Terms.and(conjuncts(join, namedLeft, namedRight))),
        values);
  }

  private Input oneSide(JoinType type, Parts join, Input left, Input right) {
    Input kept = join.kind().startsWith("LEFT") ? left : right;
    Input other = kept == left ? right : left;
    return new Input(
        kept.relation().join(type, other.relation(), Terms.and(conjuncts(join, left, right))),
        kept.fields());
  }

  private Input attached(JoinKind kind, Parts join, Input left, Input right) {
    boolean keepsLeft = join.kind().startsWith("LEFT");
    Input kept = (keepsLeft ? left : right).select((keepsLeft ? left : right).fields());
    Input other = (keepsLeft ? right : left).named(relations.plan().alias("subquery"));
    Input first = keepsLeft ? kept : other;
    Input second = keepsLeft ? other : kept;
    if (kind == JoinKind.SINGLE) {
      Input joined =
          Input.holding(
              kept.relation()
                  .join(
                      kind,
                      unused -> other.relation(),
                      Terms.and(conjuncts(join, first, second)),
                      Terms.of(true),
                      ""),
              concat(kept.fields(), other.fields()));
      List<Value> fields = new ArrayList<>(joined.fields());
      Collections.rotate(fields, keepsLeft ? 0 : other.fields().size());
      return new Input(joined.relation(), fields);
    }
    // What is never NULL picks the matches, and can be hashed. The rest is the three-valued test.
    List<Term> certain = new ArrayList<>();
    List<Term> tested =
        new ArrayList<>(join.condition == null ? conjuncts(join, first, second) : List.of());
    for (Expression conjunct :
        join.condition == null ? List.<Expression>of() : argumentsOf("and", join.condition)) {
      List<Expression> inside = argumentsOf("is_true", conjunct);
      boolean isCertain = inside.size() == 1 && inside.get(0) != conjunct;
      (isCertain ? certain : tested)
          .add(onBoth(first, second).term(isCertain ? inside.get(0) : conjunct));
    }
    return Input.holding(
        kept.relation()
            .join(kind, unused -> other.relation(), Terms.and(certain), Terms.and(tested), "mark"),
        concat(kept.fields(), List.of(Value.condition(Terms.of(null)))));
  }

  /** The arguments if the expression calls this function, and else the expression itself. */
  private List<Expression> argumentsOf(String function, Expression expression) {
    Expression.ScalarFunction call = expression.getScalarFunction();
    return call.getArgumentsCount() > 0
            && relations
                .plan()
                .function(call.getFunctionReference())
                .equals(new PlanReader.Declared(function, null))
        ? mapAll(call.getArgumentsList(), FunctionArgument::getValue)
        : List.of(expression);
  }
}
