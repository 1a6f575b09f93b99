package dev.shardplan.optimizer.check;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.PlanChecker;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeCheckTest {
  private static final Estimate NO_ESTIMATE = new Estimate(0, 0, 0, 0, 0, 0, 0);

  private static PhysicalNode node(
      Operator operator, List<Column> columns, PhysicalNode... inputs) {
    return new PhysicalNode(
        operator,
        ImmutableList.copyOf(inputs),
        ImmutableList.copyOf(columns),
        ImmutableList.of("m"),
        NO_ESTIMATE);
  }

  private static PhysicalNode noRows(Column column) {
    return node(
        new Operator.InlineRows(ImmutableList.of(column), ImmutableList.of()), List.of(column));
  }

  private static void checkJoin(
      Column left, Column right, List<Operator.JoinKey> keys, Expression residual) {
    Operator join =
        new Operator.Join(
            JoinKind.INNER,
            keys.isEmpty() ? Operator.JoinAlgorithm.NESTED_LOOP : Operator.JoinAlgorithm.HASH,
            Operator.Side.RIGHT,
            ImmutableList.copyOf(keys),
            residual,
            Literal.TRUE,
            null);
    check(node(join, List.of(), noRows(left), noRows(right)));
  }

  private static void check(PhysicalNode root) {
    PlanChecker.check(
        new Plan(
            ImmutableList.of(new Fragment(0, root)),
            ImmutableList.of(),
            NO_ESTIMATE,
            new Plan.Planning(0, true),
            ImmutableList.of()),
        Cluster.parse("{\"machines\": [{\"name\": \"m\"}], \"tables\": []}"));
  }

  @ParameterizedTest
  @CsvSource({"bigint, double", "double, decimal", "date, timestamp"})
  void aMissingConversionIsNamed(String leftType, String rightType) {
    Column left = new Column("l", Type.parse(leftType));
    Column right = new Column("r", Type.parse(rightType));
    String rule =
        "fragment 0, Join: it compares l (%s) with r (%s) without a conversion"
            .formatted(leftType, rightType);
    assertThatThrownBy(
            () ->
                checkJoin(
                    left, right, List.of(new Operator.JoinKey(left, right, false)), Literal.TRUE))
        .hasMessage(rule);
    assertThatThrownBy(
            () -> checkJoin(left, right, List.of(), new Not(Comparison.equal(left, right))))
        .hasMessage(rule);
    checkJoin(left, right, List.of(), Typing.compare(Comparison.Comparator.EQ, left, right));
  }

  @Test
  void aValueWithoutEqualityIsOnlyCarried() {
    Column span = new Column("span", Type.arrayOf(Type.opaque("daterange")));
    Column other = span.copy();
    String rule = "it matches rows by span (opaque(daterange)[]), which has no equality";
    checkJoin(span, other, List.of(), new IsNull(span));
    assertThatThrownBy(
            () ->
                checkJoin(
                    span, other, List.of(new Operator.JoinKey(span, other, true)), Literal.TRUE))
        .hasMessageContaining(rule);
    for (Operator operator :
        List.of(
            new Operator.Aggregate(
                Operator.Phase.COMPLETE, ImmutableList.of(span), ImmutableList.of()),
            new Operator.Window(ImmutableList.of(span), ImmutableList.of(), ImmutableList.of()))) {
      assertThatThrownBy(() -> check(node(operator, List.of(), noRows(span))))
          .hasMessageContaining(rule);
    }
  }

  @Test
  void aMergeJoinNeedsAnOrder() {
    Column left = new Column("l", Type.OPAQUE);
    Column right = left.copy();
    ImmutableList<Operator.JoinKey> keys =
        ImmutableList.of(new Operator.JoinKey(left, right, false));
    checkJoin(left, right, keys, Literal.TRUE);
    Operator merge =
        new Operator.Join(
            JoinKind.INNER,
            Operator.JoinAlgorithm.MERGE,
            Operator.Side.RIGHT,
            keys,
            Literal.TRUE,
            Literal.TRUE,
            null);
    assertThatThrownBy(() -> check(node(merge, List.of(), noRows(left), noRows(right))))
        .hasMessageContaining("it orders rows by l (opaque), which has no order");
  }

  @Test
  void eachItemOfAListMustMeetItsOperand() {
    Column small = new Column("small", Type.INTEGER);
    Column big = new Column("big", Type.BIGINT);
    List<Literal> items = List.of(Literal.of(1), Literal.of(0.5));
    checkJoin(
        small, big, List.of(new Operator.JoinKey(small, big, false)), new InList(small, items));
    assertThatThrownBy(() -> checkJoin(small, big, List.of(), new InList(big, items)))
        .hasMessageContaining("big (bigint) with");
  }
}
