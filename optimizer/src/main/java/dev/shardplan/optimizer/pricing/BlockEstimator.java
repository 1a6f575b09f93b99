package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.join.FlatJoins;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import dev.shardplan.optimizer.physical.Skews;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Estimates the joins of one block together, so that no size depends on their order. */
final class BlockEstimator {
  private final PlanEstimator operators;
  private final Origins origins;

  /** The relations and, for those that are attached, their joins; both by position in the block. */
  private final NavigableMap<Integer, PlanEstimator.Estimated> relations = new TreeMap<>();

  private final Map<Integer, Operator.Join> attachments = new HashMap<>();
  private final List<Expression> conjuncts = new ArrayList<>();

  /** The block's joins and filters, each after those below it. */
  private final List<PhysicalNode> steps = new ArrayList<>();

  private BlockEstimator(PlanEstimator operators) {
    this.operators = operators;
    this.origins = operators.origins;
  }

  static PlanEstimator.Estimated of(PhysicalNode top, PlanEstimator operators) {
    BlockEstimator block = new BlockEstimator(operators);
    block.add(top);
    block.estimate();
    return operators.of(top);
  }

  private void add(PhysicalNode step) {
    if (step.operator() instanceof Operator.Filter filter) {
      add(origins.earlierPhase(step));
      conjuncts.addAll(Junction.conjuncts(filter.condition()));
    } else {
      Operator.Join join = (Operator.Join) step.operator();
      Origin.Join sides = (Origin.Join) origins.originOf(step);
      addInput(origins.inputsOf(step).get(0), sides.left());
      addInput(origins.inputsOf(step).get(1), sides.right());
      if (join.kind() == JoinKind.INNER) {
        conjuncts.addAll(Junction.conjuncts(join.condition()));
      } else {
        attachments.put(Long.numberOfTrailingZeros(sides.right()), join);
      }
    }
    steps.add(step);
  }

  private void addInput(PhysicalNode input, long set) {
    if (Long.bitCount(set) == 1) {
      relations.put(Long.numberOfTrailingZeros(set), operators.of(origins.unsent(input)));
    } else {
      PhysicalNode joined = origins.unsent(input);
      add(joined.operator() instanceof Operator.Pushed ? joined.input() : joined);
    }
  }

  private FlatJoins flat() {
    List<FlatJoins.Part> parts = new ArrayList<>();
    relations.forEach(
        (position, relation) -> {
          Operator.Join join = attachments.get(position);
          Join attachment =
              join == null
                  ? null
                  : new Join(
                      join.kind(),
                      new FlatJoins(parts, List.of()).asOperator(),
                      relation.logical(),
                      join.condition(),
                      join.test(),
                      join.mark());
          parts.add(new FlatJoins.Part(relation.logical(), attachment, 0));
        });
    return new FlatJoins(parts, conjuncts);
  }

  /** Only the top step is read as a relation, so all can carry the whole block's estimate. */
  private void estimate() {
    FlatJoins flat = flat();
    JoinBlock block = flat.block(mapAll(relations.values(), PlanEstimator.Estimated::estimate));
    JoinEstimates sizes = operators.planning.estimate(block);
    Skews skews = new Skews(block, operators.planning.topology().cluster().machines().size());
    LogicalNode logical = flat.asOperator();
    RelationEstimate whole = sizes.whole();
    for (PhysicalNode step : steps) {
      Candidate candidate;
      if (origins.originOf(step) instanceof Origin.Join sides) {
        Output output =
            new Output(
                step.columns(),
                sizes.rows(sides.left() | sides.right()),
                whole.width(step.columns()));
        candidate = join(step, sides, output, skews);
      } else {
        // A join and its filter are one step of the search, and have one size.
        PhysicalNode below = origins.earlierPhase(step);
        PlanEstimator.Estimated joined = operators.of(below);
        Output output = joined.narrowedTo(step.columns());
        operators.remember(
            below,
            joined.with(
                joined
                    .candidate()
                    .with(
                        joined.candidate().inputs(),
                        new Output(below.columns(), output.rows(), output.width()))));
        candidate = operators.priced(step, output);
      }
      operators.remember(step, new PlanEstimator.Estimated(logical, whole, candidate));
    }
  }

  private Candidate join(PhysicalNode node, Origin.Join sides, Output output, Skews skews) {
    Pricer pricer = operators.planning.pricer();
    List<PhysicalNode> inputs = origins.inputsOf(node);
    boolean isSkewJoin =
        Iterables.any(
            inputs,
            input ->
                sendOf(input) != null
                    && ((Operator.Send) requireNonNull(sendOf(input)).operator()).heavy() != null);
    List<Candidate> delivered = new ArrayList<>();
    for (PhysicalNode input : inputs) {
      PhysicalNode sender = sendOf(input);
      if (sender != null) {
        Operator.Send send = (Operator.Send) sender.operator();
        PlanEstimator.Estimated rows = operators.of(sender.input());
        long relationsSent = delivered.isEmpty() ? sides.left() : sides.right();
        Candidate sent =
            pricer
                .sentToJoin(
                    rows.candidate(),
                    send,
                    pricer.topology().after(send),
                    skews,
                    relationsSent,
                    isSkewJoin)
                .input();
        operators.remember(
            sender, rows.with(sent.with(sent.inputs(), rows.narrowedTo(sender.columns()))));
      }
      delivered.add(operators.of(input).candidate());
    }
    Operator.Join join = (Operator.Join) node.operator();
    Candidate joined = pricer.join(join, delivered, output, sides, skews);
    if (join.algorithm() == Operator.JoinAlgorithm.LOOKUP) {
      PhysicalNode scan = join.build().of(inputs);
      operators.remember(scan, operators.of(scan).with(join.build().of(joined.inputs())));
    }
    return joined;
  }

  private @Nullable PhysicalNode sendOf(PhysicalNode input) {
    if (input.operator() instanceof LoopOperator.Materialize
        || origins.originOf(input) == Origin.Step.FOR_ORDER) {
      return sendOf(origins.inputsOf(input).get(0));
    }
    return input.operator() instanceof Operator.Receive ? origins.inputsOf(input).get(0) : null;
  }
}
