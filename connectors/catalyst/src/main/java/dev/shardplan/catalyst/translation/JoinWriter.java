package dev.shardplan.catalyst.translation;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.seq;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.catalyst.parts.ExpressionWriter;
import dev.shardplan.catalyst.parts.SparkTypes;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** Writes a join of our plan, with a hint if one input is to be broadcast, or a runtime filter. */
public final class JoinWriter {
  /** On the joins that we have planned. */
  public static final TreeNodeTag<Boolean> OURS = new TreeNodeTag<>("shardplan.join");

  /**
   * A Bloom filter stands in for a broadcast only if the join keeps no more than this share of the
   * other input's rows.
   */
  private static final double MOST_KEPT = 0.3;

  /** A Bloom filter that is too full passes everything. */
  private static final double HEADROOM = 1.5;

  private final Plan plan;
  private final PhysicalNode node;
  private final Operator.Join join;
  private final double mostBroadcastBytes;

  JoinWriter(Plan plan, PhysicalNode node, double mostBroadcastBytes) {
    this.mostBroadcastBytes = mostBroadcastBytes;
    this.plan = plan;
    this.node = node;
    this.join = (Operator.Join) node.operator();
  }

  /**
   * A broadcast that might turn out large gets no hint, so Spark shuffles both inputs. A Bloom
   * filter then drops the rows that the broadcast would have kept from being sent.
   */
  Rows join(Rows left, Rows right) {
    Operator.Side probing =
        join.build() == Operator.Side.LEFT ? Operator.Side.RIGHT : Operator.Side.LEFT;
    Rows build = join.build().of(List.of(left, right));
    Rows probe = probing.of(List.of(left, right));
    Estimate built = join.build().of(node.inputs()).estimate();
    boolean needsFilter =
        (join.kind() == JoinKind.INNER || join.kind() == JoinKind.SEMI)
            && routingOf(join.build()).equals(Optional.of(Operator.Routing.BROADCAST))
            && !isSurelySmall(build, built)
            && build.isRepeatable()
            && left.hint().isEmpty()
            && right.hint().isEmpty()
            && !SparksJoins.SELECTION.canBroadcastBySize(build.plan(), SQLConf.get())
            && SQLConf.get().exchangeReuseEnabled()
            && !join.keys().isEmpty()
            && Iterables.all(
                join.keys(),
                key ->
                    !key.nullsMatch()
                        && key.asComparison().isMovable()
                        && key.left().type().equalValuesAreSame())
            && node.estimate().rows() <= MOST_KEPT * probing.of(node.inputs()).estimate().rows();
    if (!needsFilter) {
      return plainJoin(left, right);
    }
    List<Expression> keys = keysOf(build, join.build());
    Rows kept =
        build.under(
            new RepartitionByExpression(seq(keys), build.plan(), Option.empty(), Option.empty()));
    Rows reduced =
        probe.with(
            kept,
            Trees.filter(
                probe.plan(),
                List.of(
                    SparksFilters.bloomFilter(
                        keysOf(probe, probing), kept.plan(), keys, HEADROOM * built.rows()))),
            probe.ids(),
            probe.mostRows());
    return probing == Operator.Side.LEFT ? plainJoin(reduced, kept) : plainJoin(kept, reduced);
  }

  /** Each in the wider of its two types, so that equal keys hash alike. */
  private List<Expression> keysOf(Rows input, Operator.Side side) {
    return mapAll(
        join.keys(),
        key ->
            input
                .writer()
                .writeAs(
                    side.of(List.of(key.left(), key.right())),
                    key.left().type().fitsIn(key.right().type())
                        ? key.right().type()
                        : key.left().type()));
  }

  private Rows plainJoin(Rows left, Rows other) {
    Rows right =
        left.plan().outputSet().intersect(other.plan().outputSet()).isEmpty()
            ? other
            : other.copied();
    ExpressionWriter writer =
        new ExpressionWriter(
            column -> (left.ids().containsKey(column) ? left : right).attribute(column));
    List<Expression> conjuncts =
        new ArrayList<>(writer.write(Junction.conjuncts(join.condition())));
    Map<Column, ExprId> ids = new HashMap<>(left.ids());
    ids.putAll(join.kind().keepsRight() ? right.ids() : Map.of());
    JoinType type;
    if (join.kind() == JoinKind.NULL_AWARE_ANTI) {
      Expression test = writer.write(join.test());
      conjuncts.add(new Or(test, new IsNull(test)));
      type = LeftAnti$.MODULE$;
    } else if (join.mark() != null) {
      if (!join.test().equals(Literal.TRUE)) {
        throw new Declined("our plan needs a join with a three-valued mark");
      }
      Attribute mark = Trees.attribute("exists", DataTypes.BooleanType, false);
      ids.put(join.mark(), mark.exprId());
      type = new ExistenceJoin(mark);
    } else {
      type = SparksJoins.typeOf(join.kind());
    }
    boolean isHinted = left.hint().isDefined() || right.hint().isDefined();
    Join written =
        new Join(
            withoutNullKeys(left, Operator.Side.LEFT).plan(),
            withoutNullKeys(right, Operator.Side.RIGHT).plan(),
            type,
            conjuncts.isEmpty() ? Option.empty() : Option.apply(Trees.combine(conjuncts, And::new)),
            isHinted
                ? new JoinHint(left.hint(), right.hint())
                : new JoinHint(
                    broadcast(left, Operator.Side.LEFT, type),
                    broadcast(right, Operator.Side.RIGHT, type)));
    written.setTagValue(OURS, true);
    return left.with(right, written, ids, mostRows(left, right));
  }

  /** Such rows would all be sent to one task, to find no partner. */
  private Rows withoutNullKeys(Rows input, Operator.Side side) {
    boolean dropsUnmatched =
        join.kind() == JoinKind.INNER
            || join.kind() == JoinKind.SEMI
            || (side == Operator.Side.RIGHT && join.kind() != JoinKind.FULL);
    boolean isShuffled = routingOf(side).equals(Optional.of(Operator.Routing.HASH));
    return input.filtered(
        join.keys().stream()
            .filter(key -> dropsUnmatched && isShuffled && !key.nullsMatch())
            .map(key -> input.writer().write(side.of(List.of(key.left(), key.right()))))
            .filter(key -> key instanceof Attribute && key.nullable())
            .<Expression>map(IsNotNull::new)
            .toList());
  }

  private Optional<Operator.Routing> routingOf(Operator.Side side) {
    PhysicalNode input = side.of(node.inputs());
    return input.operator() instanceof Operator.Receive
        ? Optional.of(((Operator.Send) plan.sourcesOf(input).get(0).operator()).routing())
        : Optional.empty();
  }

  /**
   * Spark has no gather, so small inputs that we would bring to one machine meet by a broadcast
   * too.
   */
  private Option<HintInfo> broadcast(Rows input, Operator.Side side, JoinType type) {
    boolean isPlanned =
        side == join.build()
            && (node.machines().size() == 1
                || routingOf(side).equals(Optional.of(Operator.Routing.BROADCAST)));
    boolean canBuild =
        side == Operator.Side.LEFT
            ? SparksJoins.SELECTION.canBuildBroadcastLeft(type)
            : SparksJoins.SELECTION.canBuildBroadcastRight(type);
    return isPlanned
            && canBuild
            && join.algorithm() != Operator.JoinAlgorithm.MERGE
            && isSurelySmall(input, side.of(node.inputs()).estimate())
        ? Option.apply(new HintInfo(Option.apply(BROADCAST$.MODULE$)))
        : Option.empty();
  }

  /** If not, adaptive execution decides once it has seen the rows. */
  private boolean isSurelySmall(Rows input, Estimate estimate) {
    long threshold = SQLConf.get().autoBroadcastJoinThreshold();
    double mostBytes = input.mostRows() * estimate.bytes() / Math.max(1, estimate.rows());
    return estimate.bytes() <= threshold && mostBytes <= mostBroadcastBytes;
  }

  private double mostRows(Rows left, Rows right) {
    if (!join.kind().repeatsLeft()) {
      return left.mostRows();
    }
    double larger =
        Math.max(node.input().estimate().rows(), node.inputs().get(1).estimate().rows());
    return join.keys().isEmpty()
        ? left.mostRows() * right.mostRows()
        : Math.max(left.mostRows(), right.mostRows())
            * Math.max(1, node.estimate().rows() / Math.max(1, larger));
  }

  /**
   * Drops rows early by the keys of a later join's other input. Those are computed a second time,
   * so the filter is left out unless they are sure to be the same.
   *
   * @param source the rows that have the keys
   * @param distinctKeys writes the keys as an exact filter takes them
   */
  Rows runtimeFilter(Rows target, Rows source, Supplier<Rows> distinctKeys) {
    Column key = plan.collectorOf(node).columns().get(0);
    Column tested =
        (Column)
            (join.keys().isEmpty() ? join.residual().operands().get(1) : join.keys().get(0).left());
    if (!source.isRepeatable() || !key.type().equalValuesAreSame()) {
      return target;
    }
    if (!join.keys().isEmpty() && isSurelySmall(source, plan.collectorOf(node).estimate())) {
      return plainJoin(target.hinted(Option.empty()), distinctKeys.get().hinted(Option.empty()))
          .hinted(target.hint());
    }
    DataType common =
        SparkTypes.theirs(
            key.type().isInteger() ? dev.shardplan.algebra.type.Type.BIGINT : key.type());
    Expression test =
        SparksFilters.bloomFilter(
            List.of(Trees.cast(target.attribute(tested), common)),
            source.plan(),
            List.of(Trees.cast(source.attribute(key), common)),
            expectedKeys());
    return target
        .with(source, Trees.filter(target.plan(), List.of(test)), target.ids(), target.mostRows())
        .hinted(target.hint());
  }

  private double expectedKeys() {
    PhysicalNode step = node.inputs().get(1);
    while (plan.sourcesOf(step).get(0) != plan.collectorOf(node)) {
      step = plan.sourcesOf(step).get(0);
    }
    return step.operator() instanceof Operator.Aggregate building && !building.calls().isEmpty()
        ? ((Number) requireNonNull(((Literal) building.calls().get(0).arguments().get(1)).value()))
            .doubleValue()
        : HEADROOM * step.estimate().rows();
  }
}
