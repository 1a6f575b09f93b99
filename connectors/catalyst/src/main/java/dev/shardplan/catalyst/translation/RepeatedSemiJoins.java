package dev.shardplan.catalyst.translation;

import static dev.shardplan.catalyst.trees.Scala.optional;

import com.google.common.collect.Iterables;
import dev.shardplan.catalyst.trees.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Spark infers {@code b.k IN (s)} from {@code a.k IN (s) AND a.k = b.k}, and then runs both. The
 * second drops nothing that the join keeps, and hides that {@code s} is needed once.
 */
final class RepeatedSemiJoins {
  /** A semi join on one column. */
  private record Membership(Join join, Attribute tested, int position) {
    static Optional<Membership> of(LogicalPlan node) {
      return node instanceof Join join
              && join.joinType().equals(LeftSemi$.MODULE$)
              && join.hint().isEmpty()
              && join.condition().isDefined()
              && join.condition().get() instanceof EqualTo test
              && test.left() instanceof Attribute tested
              && join.left().outputSet().contains(tested)
              && join.right().output().indexWhere(test.right()::semanticEquals) >= 0
          ? Optional.of(
              new Membership(
                  join, tested, join.right().output().indexWhere(test.right()::semanticEquals)))
          : Optional.empty();
    }
  }

  private RepeatedSemiJoins() {}

  /** The right input of an inner join, without a semi join that its left input has too. */
  static LogicalPlan rightOf(Join join) {
    List<Expression> conjuncts = optional(join.condition()).map(Trees::conjuncts).orElse(List.of());
    // Any other condition might fail on a row that the semi join has dropped.
    boolean isPlain =
        Iterables.all(
            conjuncts,
            test -> test instanceof EqualTo && test.children().forall(Attribute.class::isInstance));
    return join.joinType() instanceof InnerLike && isPlain
        ? without(join.right(), join.left(), conjuncts)
        : join.right();
  }

  private static LogicalPlan without(
      LogicalPlan right, LogicalPlan left, List<Expression> equalities) {
    if (right instanceof Project project
        && project.projectList().forall(Attribute.class::isInstance)) {
      return right.mapChildren(input -> without(input, left, equalities));
    }
    return Membership.of(right)
        .filter(own -> holdsIn(left, own, equalities))
        .map(own -> own.join.left())
        .orElse(right);
  }

  private static boolean holdsIn(LogicalPlan rows, Membership wanted, List<Expression> equalities) {
    boolean isTwin =
        Membership.of(rows)
            .filter(
                own ->
                    own.position == wanted.position
                        && Iterables.any(
                            equalities, new EqualTo(own.tested, wanted.tested)::semanticEquals)
                        && own.join.right().sameResult(wanted.join.right()))
            .isPresent();
    boolean showsInputs =
        rows instanceof Project
            || rows instanceof Filter
            || (rows instanceof Join join && join.joinType() instanceof InnerLike);
    return isTwin
        || (showsInputs && rows.children().exists(input -> holdsIn(input, wanted, equalities)));
  }
}
