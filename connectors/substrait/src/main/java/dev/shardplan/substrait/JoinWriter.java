package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.ComparisonJoinKey;
import io.substrait.proto.CrossRel;
import io.substrait.proto.Expression.FieldReference;
import io.substrait.proto.HashJoinRel;
import io.substrait.proto.JoinRel;
import io.substrait.proto.NestedLoopJoinRel;
import io.substrait.proto.Rel;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes joins, by their algorithm where Substrait's relation for it can say what they mean. */
@SuppressWarnings("deprecation") // Substrait's own Java library reads only the older lists of keys.
final class JoinWriter {
  private final RelationWriter relations;

  JoinWriter(RelationWriter relations) {
    this.relations = relations;
  }

  /** A join that names no algorithm. */
  Draft join(
      JoinKind kind,
      Draft left,
      Draft right,
      Expression condition,
      Expression test,
      @Nullable Column mark) {
    if (kind == JoinKind.NULL_AWARE_ANTI) {
      Column found = new Column("mark", Type.BOOLEAN);
      return relations.filter(
          join(JoinKind.MARK, left, right, condition, test, found), new Not(found));
    }
    List<Draft> inputs = List.of(left, right);
    List<Draft.Field> fields = fields(kind, left, right, mark);
    if (kind == JoinKind.INNER && condition.equals(Literal.TRUE)) {
      CrossRel.Builder cross = CrossRel.newBuilder().setLeft(left.build()).setRight(right.build());
      return Draft.of(inputs, fields, common -> Rel.newBuilder().setCross(cross.setCommon(common)));
    }
    ExpressionWriter both = on(left, right);
    // Substrait's mark is NULL where the whole expression is, and ours only where the test is.
    Written expression =
        kind != JoinKind.MARK
            ? both.write(condition)
            : condition.equals(Literal.TRUE)
                ? both.write(test)
                : test.equals(Literal.TRUE)
                    ? both.test("is_true:bool", condition)
                    : both.logic(
                        "and", List.of(both.test("is_true:bool", condition), both.write(test)));
    JoinRel.Builder join =
        JoinRel.newBuilder()
            .setLeft(left.build())
            .setRight(right.build())
            .setType(JoinRel.JoinType.valueOf(typeName(kind)))
            .setExpression(expression.as(Type.BOOLEAN).message());
    return Draft.of(inputs, fields, common -> Rel.newBuilder().setJoin(join.setCommon(common)));
  }

  /** A merge join names no algorithm, since Substrait's own Java library misreads one's fields. */
  Draft join(Operator.Join join, Draft left, Draft right) {
    JoinKind kind = join.kind();
    boolean isPlain = !kind.hasTest() && kind != JoinKind.SINGLE;
    // Only in an inner join is a residual the same as a filter after it.
    if (isPlain
        && !join.keys().isEmpty()
        && join.algorithm() == Operator.JoinAlgorithm.HASH
        && join.keys().stream().noneMatch(Operator.JoinKey::nullsMatch)
        && (kind == JoinKind.INNER || join.residual().equals(Literal.TRUE))) {
      return hashJoin(join, left, right);
    }
    Expression condition =
        Junction.and(
            concat(mapAll(join.keys(), Operator.JoinKey::asComparison), List.of(join.residual())));
    if (isPlain
        && join.algorithm() == Operator.JoinAlgorithm.NESTED_LOOP
        && join.build() == Operator.Side.RIGHT) {
      NestedLoopJoinRel.Builder loop =
          NestedLoopJoinRel.newBuilder()
              .setLeft(left.build())
              .setRight(right.build())
              .setType(NestedLoopJoinRel.JoinType.valueOf(typeName(kind)))
              .setExpression(on(left, right).condition(condition));
      return Draft.of(
          List.of(left, right),
          fields(kind, left, right, null),
          common -> Rel.newBuilder().setNestedLoopJoin(loop.setCommon(common)));
    }
    return join(kind, left, right, condition, join.test(), join.mark());
  }

  private Draft hashJoin(Operator.Join join, Draft leftInput, Draft rightInput) {
    List<List<Written>> pairs =
        mapAll(
            join.keys(),
            key ->
                Written.alike(
                    List.of(
                        relations.on(leftInput.fields()).write(key.left()),
                        relations.on(rightInput.fields()).write(key.right()))));
    RelationWriter.Holding left = relations.holding(leftInput, mapAll(pairs, pair -> pair.get(0)));
    RelationWriter.Holding right =
        relations.holding(rightInput, mapAll(pairs, pair -> pair.get(1)));
    List<Draft> inputs = List.of(left.draft(), right.draft());
    List<Draft.Field> fields = fields(join.kind(), left.draft(), right.draft(), null);
    List<ComparisonJoinKey> keys = equalities(left.references(), right.references());
    HashJoinRel.Builder hash =
        HashJoinRel.newBuilder()
            .setLeft(left.draft().build())
            .setRight(right.draft().build())
            .setType(HashJoinRel.JoinType.valueOf(typeName(join.kind())))
            .addAllKeys(keys)
            .addAllLeftKeys(left.references())
            .addAllRightKeys(right.references())
            .setBuildInput(
                join.build() == Operator.Side.LEFT
                    ? HashJoinRel.BuildInput.BUILD_INPUT_LEFT
                    : HashJoinRel.BuildInput.BUILD_INPUT_RIGHT);
    if (!join.residual().equals(Literal.TRUE)) {
      hash.setPostJoinFilter(on(left.draft(), right.draft()).condition(join.residual()));
    }
    return Draft.of(inputs, fields, common -> Rel.newBuilder().setHashJoin(hash.setCommon(common)));
  }

  static List<ComparisonJoinKey> equalities(List<FieldReference> left, List<FieldReference> right) {
    return IntStream.range(0, left.size())
        .mapToObj(
            i ->
                ComparisonJoinKey.newBuilder()
                    .setLeft(left.get(i))
                    .setRight(right.get(i))
                    .setComparison(
                        ComparisonJoinKey.ComparisonType.newBuilder()
                            .setSimple(
                                ComparisonJoinKey.SimpleComparisonType.SIMPLE_COMPARISON_TYPE_EQ))
                    .build())
        .toList();
  }

  private ExpressionWriter on(Draft left, Draft right) {
    return relations.on(concat(left.fields(), right.fields()));
  }

  private static String typeName(JoinKind kind) {
    return "JOIN_TYPE_"
        + switch (kind) {
          case INNER, LEFT -> kind.name();
          case FULL -> "OUTER";
          case SINGLE, SEMI, ANTI, MARK, NULL_AWARE_ANTI -> "LEFT_" + kind.name();
        };
  }

  private static List<Draft.Field> fields(
      JoinKind kind, Draft left, Draft right, @Nullable Column mark) {
    return concat(
        kind == JoinKind.FULL ? mapAll(left.fields(), Draft.Field::orNull) : left.fields(),
        mark != null
            ? List.of(new Draft.Field(mark, Type.BOOLEAN, true))
            : kind.padsRight()
                ? mapAll(right.fields(), Draft.Field::orNull)
                : kind.keepsRight() ? right.fields() : List.of());
  }
}
