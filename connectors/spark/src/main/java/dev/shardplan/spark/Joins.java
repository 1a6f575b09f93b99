package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.seq;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.LeftSingle$;
import org.apache.spark.sql.catalyst.plans.physical.IdentityBroadcastMode$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.HashedRelationBroadcastMode;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** A join in Spark's operator of the same algorithm and build side. */
final class Joins {
  private final Operator.Join join;
  private final Interpreter interpreter;

  Joins(Operator.Join join, Interpreter interpreter) {
    this.join = join;
    this.interpreter = interpreter;
  }

  /** Whether Spark's join of this kind can build on that side from a broadcast of it. */
  boolean takesBroadcast() {
    return join.algorithm() != Operator.JoinAlgorithm.MERGE
        && (join.kind() == JoinKind.INNER
            || (join.build() == Operator.Side.RIGHT && join.kind() != JoinKind.FULL));
  }

  /**
   * Gives nothing if Spark has no such join.
   *
   * @param broadcasts whether the build side is yet to be sent to every machine
   */
  Optional<Rows> of(Rows left, Rows right, boolean broadcasts) {
    return join(withAColumn(left), withAColumn(right), broadcasts);
  }

  /** Spark's hash tables lose rows that have no bytes. */
  private static Rows withAColumn(Rows rows) {
    return rows.columns().isEmpty()
        ? rows.project(List.of(new Column("nothing", Type.INTEGER)), List.of(Catalyst.integer(0)))
        : rows;
  }

  private Optional<Rows> join(Rows left, Rows right, boolean broadcasts) {
    boolean buildsLeft = join.build() == Operator.Side.LEFT;
    boolean merges = join.algorithm() == Operator.JoinAlgorithm.MERGE;
    if (join.kind() == JoinKind.NULL_AWARE_ANTI
        || !join.test().equals(Literal.TRUE)
        || (merges
            ? join.kind() == JoinKind.SINGLE
            : buildsLeft && !Engine.SPARK.buildLeft().contains(join.kind()))) {
      return Optional.empty();
    }
    Translator both =
        new Translator(
            column -> left.columns().contains(column) ? left.get(column) : right.get(column),
            interpreter);
    List<org.apache.spark.sql.catalyst.expressions.Expression> leftKeys = new ArrayList<>();
    List<org.apache.spark.sql.catalyst.expressions.Expression> rightKeys = new ArrayList<>();
    Expression residual = join.residual();
    if (join.algorithm() == Operator.JoinAlgorithm.NESTED_LOOP) {
      residual =
          Junction.and(
              concat(mapAll(join.keys(), Operator.JoinKey::asComparison), List.of(residual)));
    } else {
      for (Operator.JoinKey key : join.keys()) {
        Optional<List<org.apache.spark.sql.catalyst.expressions.Expression>> sides =
            both.comparable(List.of(key.left(), key.right()), SparkTypes::equatesAlike);
        if (sides.isEmpty()) {
          return Optional.empty();
        }
        leftKeys.addAll(keys(sides.get().get(0), key.nullsMatch()));
        rightKeys.addAll(keys(sides.get().get(1), key.nullsMatch()));
      }
    }
    Option<org.apache.spark.sql.catalyst.expressions.Expression> condition =
        residual.equals(Literal.TRUE) ? Option.empty() : Option.apply(both.condition(residual));
    BuildSide side = buildsLeft ? BuildLeft$.MODULE$ : BuildRight$.MODULE$;
    boolean loops = leftKeys.isEmpty();
    if (loops) {
      // Under one key for all rows, a hash join tries each pair of a partition.
      leftKeys.add(Catalyst.integer(0));
      rightKeys.add(Catalyst.integer(0));
    }
    SparkPlan plan;
    if (merges) {
      plan =
          new SortMergeJoinExec(
              seq(leftKeys),
              seq(rightKeys),
              type(),
              condition,
              left.cluster(leftKeys).plan(),
              right.cluster(rightKeys).plan(),
              false);
    } else if (broadcasts) {
      SparkPlan build = (buildsLeft ? left : right).plan();
      SparkPlan sent =
          new BroadcastExchangeExec(
              loops
                  ? IdentityBroadcastMode$.MODULE$
                  : hashedOn(buildsLeft ? leftKeys : rightKeys, build),
              build);
      SparkPlan first = buildsLeft ? sent : left.plan();
      SparkPlan second = buildsLeft ? right.plan() : sent;
      plan =
          loops
              ? new BroadcastNestedLoopJoinExec(first, second, side, type(), condition)
              : new BroadcastHashJoinExec(
                  seq(leftKeys),
                  seq(rightKeys),
                  type(),
                  side,
                  condition,
                  first,
                  second,
                  false,
                  false);
    } else {
      plan =
          new ShuffledHashJoinExec(
              seq(leftKeys),
              seq(rightKeys),
              type(),
              side,
              condition,
              left.plan(),
              right.plan(),
              false);
    }
    return Optional.of(
        new Rows(
            plan,
            concat(
                left.columns(),
                join.mark() != null
                    ? List.of(join.mark())
                    : join.kind().keepsRight() ? right.columns() : List.of())));
  }

  private static List<org.apache.spark.sql.catalyst.expressions.Expression> keys(
      org.apache.spark.sql.catalyst.expressions.Expression value, boolean nullsMatch) {
    return nullsMatch
        ? Catalyst.asNullSafeKeys(Catalyst.asKey(value))
        : List.of(Catalyst.asKey(value));
  }

  private static HashedRelationBroadcastMode hashedOn(
      List<org.apache.spark.sql.catalyst.expressions.Expression> keys, SparkPlan build) {
    return new HashedRelationBroadcastMode(
        BindReferences.bindReferences(
            HashJoin.rewriteKeyExpr(seq(keys)),
            org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(
                build.output())),
        false);
  }

  private JoinType type() {
    return switch (join.kind()) {
      case INNER -> Inner$.MODULE$;
      case LEFT -> LeftOuter$.MODULE$;
      case FULL -> FullOuter$.MODULE$;
      case SINGLE -> LeftSingle$.MODULE$;
      case SEMI -> LeftSemi$.MODULE$;
      case ANTI, NULL_AWARE_ANTI -> LeftAnti$.MODULE$;
      case MARK ->
          new ExistenceJoin(
              Catalyst.attribute("mark", DataTypes.BooleanType).withNullability(false));
    };
  }
}
