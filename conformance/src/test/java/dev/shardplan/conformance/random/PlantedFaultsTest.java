package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The random queries have teeth: they show planted faults by wrong rows alone, with no checker. */
class PlantedFaultsTest {
  private static final int MOST_SEEDS = 100;

  @Test
  void aDroppedSendIsCaught() throws SQLException {
    assertCaught(
        plan ->
            changing(
                plan,
                node -> {
                  if (node.operator() instanceof Operator.Receive receive) {
                    PhysicalNode sender = plan.fragments().get(receive.fragment()).root();
                    if (((Operator.Send) sender.operator()).routing() == Operator.Routing.HASH
                        && sender.machines().equals(node.machines())) {
                      return sender.input();
                    }
                  }
                  return node;
                }));
  }

  @Test
  void aNotInThatIgnoresNullsIsCaught() throws SQLException {
    assertCaught(
        plan ->
            changing(
                plan,
                node ->
                    node.operator() instanceof Operator.Join join
                            && join.kind() == JoinKind.NULL_AWARE_ANTI
                        ? with(
                            node,
                            new Operator.Join(
                                JoinKind.ANTI,
                                Operator.JoinAlgorithm.NESTED_LOOP,
                                Operator.Side.RIGHT,
                                ImmutableList.of(),
                                Junction.and(List.copyOf(join.expressions())),
                                Literal.TRUE,
                                null),
                            node.inputs())
                        : node));
  }

  @Test
  void aGatherThatForgetsItsOrderIsCaught() throws SQLException {
    assertCaught(
        plan ->
            changing(
                plan,
                node ->
                    node.operator() instanceof Operator.Send send
                            && send.routing() == Operator.Routing.ORDERED_GATHER
                        ? with(
                            node,
                            new Operator.Send(
                                Operator.Routing.GATHER,
                                send.targets(),
                                send.keys(),
                                ImmutableList.of()),
                            node.inputs())
                        : node));
  }

  /** Some query must be right without the fault, and wrong with it. */
  private static void assertCaught(UnaryOperator<Plan> fault) throws SQLException {
    try (Referee referee = new Referee()) {
      for (long seed = 0; seed < MOST_SEEDS; seed++) {
        Trial.Batch batch = Trial.batch(seed);
        referee.load(batch);
        for (Trial trial : batch.trials()) {
          Plan plan = trial.optimizer().optimize(trial.query().get());
          List<List<Object>> faulty = trial.run(fault.apply(plan));
          if (!trial.agree(trial.run(plan), faulty)) {
            List<List<Object>> expected = referee.answer(trial);
            assertThat(trial.agree(expected, trial.run(plan))).as(trial.sql()).isTrue();
            assertThat(trial.agree(expected, faulty)).as(trial.sql()).isFalse();
            return;
          }
        }
      }
    }
    throw new AssertionError("no query showed the fault");
  }

  private static Plan changing(Plan plan, UnaryOperator<PhysicalNode> change) {
    return new Plan(
        mapAll(
            plan.fragments(),
            fragment -> new Fragment(fragment.id(), changing(fragment.root(), change))),
        plan.outputs(),
        plan.estimate(),
        plan.planning(),
        plan.assumptions());
  }

  private static PhysicalNode changing(PhysicalNode node, UnaryOperator<PhysicalNode> change) {
    return change.apply(
        with(node, node.operator(), mapAll(node.inputs(), input -> changing(input, change))));
  }

  private static PhysicalNode with(
      PhysicalNode node, Operator operator, ImmutableList<PhysicalNode> inputs) {
    return new PhysicalNode(operator, inputs, node.columns(), node.machines(), node.estimate());
  }
}
