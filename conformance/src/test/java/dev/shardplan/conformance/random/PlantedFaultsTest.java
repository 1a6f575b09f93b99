package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import java.sql.SQLException;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The random queries have teeth: they show planted faults by their results, with no checker. */
class PlantedFaultsTest {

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

  @Test
  void aSubqueryThatIsSharedByEqualValuesIsCaught() throws SQLException {
    ScalarFunction sameForEquals =
        new ScalarFunction(
            "key_text",
            Signature.of(Type.VARCHAR, Signature.Parameter.ANY),
            in -> in.type(0).keyText(in.value(0)));
    UnaryOperator<Assignment> merge =
        key ->
            key.column().name().equals("text") && key.value() instanceof Cast cast
                ? new Assignment(key.column(), new Call(sameForEquals, cast.operands()))
                : key;
    assertCaught(
        EqualValueShapesTest::batch,
        EqualValueShapesTest.BATCHES,
        plan ->
            changing(
                plan,
                node ->
                    node.operator() instanceof Operator.Project project
                        ? with(
                            node,
                            new Operator.Project(mapAll(project.assignments(), merge)),
                            node.inputs())
                        : node));
  }

  @Test
  void aGuardedSubqueryThatRunsForAllRowsIsCaught() throws SQLException {
    assertShown(
        Trial::batch,
        RandomQueriesTest.SEEDS,
        trial -> {
          LogicalPlan query = trial.query().get();
          LogicalNode unguarded = Subplans.rewrite(query.root(), PlantedFaultsTest::reachedByAll);
          try {
            trial.run(trial.optimizer().optimize(new LogicalPlan(unguarded, query.outputs())));
            return false;
          } catch (EvaluationException shown) {
            return true;
          }
        });
  }

  private static LogicalNode reachedByAll(LogicalNode node) {
    return node instanceof Project project
        ? new Project(
            project.input(),
            mapAll(
                project.assignments(),
                guard ->
                    guard.column().name().equals("reached")
                        ? new Assignment(guard.column(), Literal.TRUE)
                        : guard))
        : node;
  }

  private static void assertCaught(UnaryOperator<Plan> fault) throws SQLException {
    assertCaught(Trial::batch, RandomQueriesTest.SEEDS, fault);
  }

  private static void assertCaught(
      LongFunction<Trial.Batch> batches, long seeds, UnaryOperator<Plan> fault)
      throws SQLException {
    assertShown(
        batches,
        seeds,
        trial -> {
          Plan plan = trial.optimizer().optimize(trial.query().get());
          return !trial.agree(trial.run(plan), trial.run(fault.apply(plan)));
        });
  }

  /** Some query must show the fault, and be right without it. */
  private static void assertShown(
      LongFunction<Trial.Batch> batches, long seeds, Predicate<Trial> showsFault)
      throws SQLException {
    try (Referee referee = new Referee()) {
      for (long seed = 0; seed < seeds; seed++) {
        Trial.Batch batch = batches.apply(seed);
        for (Trial trial : batch.trials()) {
          if (showsFault.test(trial)) {
            referee.load(batch);
            assertThat(trial.agree(referee.answer(trial), trial.runEveryWay()))
                .as(trial.sql())
                .isTrue();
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
