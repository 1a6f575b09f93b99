package dev.shardplan.catalyst.translation;

import static dev.shardplan.catalyst.trees.Scala.list;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.catalyst.parts.SparkAggregates;
import dev.shardplan.catalyst.parts.SparkTypes;
import dev.shardplan.catalyst.trees.Trees;
import java.util.OptionalDouble;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SessionWindow;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.Cross$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.LeftSingle$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;

/** Which of Spark's operators a region is made of. */
public final class Shapes {
  /** Spark plans these joins in ways that we price. */
  private static final ImmutableSet<JoinType> JOIN_TYPES =
      ImmutableSet.of(
          Inner$.MODULE$,
          Cross$.MODULE$,
          LeftOuter$.MODULE$,
          RightOuter$.MODULE$,
          FullOuter$.MODULE$,
          LeftSemi$.MODULE$,
          LeftAnti$.MODULE$,
          LeftSingle$.MODULE$);

  /** A guess at the rows that a generator gives for each. */
  private static final double GENERATED_ROWS = 5;

  private Shapes() {}

  /** Whether it becomes one of our own operators. */
  static boolean isOurs(LogicalPlan node) {
    if (node instanceof Aggregate grouping) {
      return grouping
              .groupingExpressions()
              .forall(key -> SparkTypes.ours(key.dataType()).hasEquality() && !isSession(key))
          && !grouping
              .aggregateExpressions()
              .exists(
                  result ->
                      Trees.holds(
                          (Expression) result,
                          part ->
                              part instanceof AggregateExpression call
                                  && !SparkAggregates.canRead(call)));
    }
    return node instanceof Project
        || node instanceof Filter
        || node instanceof Union
        || (node instanceof Join join
            && (JOIN_TYPES.contains(join.joinType()) || join.joinType() instanceof ExistenceJoin));
  }

  /** Spark knows a session window, whose groups merge, only by a mark on its key. */
  private static boolean isSession(Expression key) {
    return Trees.holds(
        key,
        part ->
            part instanceof NamedExpression named
                && named.metadata().contains(SessionWindow.marker()));
  }

  /**
   * The rows that an operator gives for each of its input's, if it shows that input's columns
   * unchanged. It is then a foreign operator.
   */
  static OptionalDouble growthOf(LogicalPlan node) {
    if (node instanceof Expand expand) {
      return OptionalDouble.of(expand.projections().size());
    }
    boolean keepsRows =
        node instanceof Window
            || node instanceof WindowGroupLimit
            || node instanceof Sort
            || node instanceof BaseEvalPython
            || node instanceof RepartitionOperation
            || node instanceof RebalancePartitions;
    return keepsRows
        ? OptionalDouble.of(1)
        : node instanceof Generate ? OptionalDouble.of(GENERATED_ROWS) : OptionalDouble.empty();
  }

  /** Whether it is no input of the region, but a part of it. */
  public static boolean isInside(LogicalPlan node) {
    return isOurs(node) || growthOf(node).isPresent();
  }

  /**
   * A region starts at one of our own operators, and has a join, or several groupings that could be
   * one.
   */
  public static boolean startsRegion(LogicalPlan node) {
    return isOurs(core(node))
        && (count(node, Join.class) > 0
            || (count(node, Union.class) > 0 && count(node, Aggregate.class) > 0));
  }

  /** The first operator below the filters and projections. */
  public static LogicalPlan core(LogicalPlan node) {
    return node instanceof Project || node instanceof Filter ? core(node.children().head()) : node;
  }

  private static int count(LogicalPlan node, Class<?> kind) {
    return !isInside(node)
        ? 0
        : (kind.isInstance(node) ? 1 : 0)
            + list(node.children()).stream().mapToInt(child -> count(child, kind)).sum();
  }

  /** The stored bytes of the region's inputs, as far as Spark knows them. */
  public static double bytesRead(LogicalPlan region) {
    return list(region.collectLeaves()).stream()
        .mapToDouble(leaf -> leaf.stats().sizeInBytes().doubleValue())
        .sum();
  }

  /**
   * Whether the operator's own rows are sure to be the same if it runs twice, and running it twice
   * does nothing else.
   */
  static boolean isRepeatable(LogicalPlan node) {
    return !node.expressions()
            .exists(
                expression ->
                    Trees.holds(
                        expression,
                        part ->
                            part instanceof UserDefinedExpression
                                || (part instanceof AggregateExpression call
                                    && !ignoresOrder(call.aggregateFunction()))))
        && !(node instanceof Aggregate grouping
            && grouping
                .groupingExpressions()
                .exists(key -> !SparkTypes.ours(key.dataType()).equalValuesAreSame()));
  }

  private static boolean ignoresOrder(Expression function) {
    return function instanceof Count
        || ((function instanceof Sum
                || function instanceof Average
                || function instanceof Min
                || function instanceof Max)
            && SparkTypes.ours(function.dataType()).equalValuesAreSame());
  }
}
