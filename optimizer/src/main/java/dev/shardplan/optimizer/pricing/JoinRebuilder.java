package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.join.JoinPlanner;
import dev.shardplan.optimizer.join.Skew;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rebuilds the joins of one block and the sends between them, with the load of any heavy keys. */
final class JoinRebuilder {
  private final PlanTree tree;
  private final Rebuilder operators;
  private final Planning planning;
  private final FlatPlan flat;
  private final JoinBlock block;
  private final JoinEstimates sizes;
  private final RelationEstimate whole;

  private JoinRebuilder(PhysicalNode top, PlanTree tree, Rebuilder operators, Planning planning) {
    this.tree = tree;
    this.operators = operators;
    this.planning = planning;
    flat = FlatPlan.of(top, tree, operators);
    block = flat.block();
    sizes = planning.estimate(block);
    whole = sizes.whole();
  }

  static Rebuilt rebuild(PhysicalNode top, PlanTree tree, Rebuilder operators, Planning planning) {
    JoinRebuilder joins = new JoinRebuilder(top, tree, operators, planning);
    joins.flat.steps().forEach(joins::rebuild);
    return operators.rebuild(top);
  }

  /** Only the top step is read as a relation, so all can carry the whole block's estimate. */
  private void rebuild(PhysicalNode step) {
    Output output =
        new Output(step.columns(), sizes.rows(flat.membersOf(step)), whole.width(step.columns()));
    Candidate candidate =
        step.operator() instanceof Operator.Join join
            ? join(step, join, output)
            : filter(step, output);
    operators.remember(step, new Rebuilt(flat.meaning(), whole, candidate));
  }

  /** The filter is priced as a part of its join. */
  private Candidate filter(PhysicalNode step, Output output) {
    PhysicalNode below = tree.inputOf(step);
    Rebuilt joined = operators.rebuild(below);
    Candidate rows =
        joined
            .candidate()
            .with(
                joined.candidate().inputs(),
                new Output(below.columns(), output.rows(), output.width()));
    operators.remember(below, joined.with(rows));
    return rows.then(step.operator(), output, Candidate.Price.FREE);
  }

  private Candidate join(PhysicalNode node, Operator.Join join, Output output) {
    List<PhysicalNode> inputs = tree.inputsOf(node);
    boolean spreadsKeys = Iterables.any(inputs, input -> heavyKeysOf(input) != null);
    List<Candidate> rows = mapAll(inputs, input -> delivered(input, spreadsKeys));
    boolean copiesLeft = rows.get(0).layout().isReplicated();
    Operator.Side copied =
        copiesLeft == rows.get(1).layout().isReplicated()
            ? null
            : copiesLeft ? Operator.Side.LEFT : Operator.Side.RIGHT;
    Candidate staying = rows.get(copied == Operator.Side.LEFT ? 1 : 0);
    Layout load = staying.layout();
    if (copied == null && !spreadsKeys) {
      int larger =
          sizes.rows(flat.membersOf(inputs.get(0))) >= sizes.rows(flat.membersOf(inputs.get(1)))
              ? 0
              : 1;
      load =
          loadOf(
              rows.get(larger),
              mapAll(join.keys(), key -> larger == 0 ? key.left() : key.right()),
              inputs.get(larger));
    }
    Distribution distribution =
        spreadsKeys || join.kind() == JoinKind.FULL
            ? Distribution.of(staying.layout())
            : widened(staying.distribution()).among(node.columns());
    return new Candidate(join, rows, output, distribution, price(load.spread(), join, copied));
  }

  /**
   * The search builds on a copied side, so that is the only copy which a cost model is told of. Any
   * other is sorted or probed in full by each machine, as if all copies were divided among them.
   */
  private Candidate.Price price(Spread on, Operator.Join join, Operator.@Nullable Side copied) {
    boolean isBuilt = copied == join.build() && join.algorithm() != Operator.JoinAlgorithm.MERGE;
    Candidate.Price price = JoinPlanner.price(on, join, isBuilt ? copied : null, planning.model());
    if (copied == null || isBuilt || join.algorithm() == Operator.JoinAlgorithm.NESTED_LOOP) {
      return price;
    }
    return (inputs, output, meter) -> {
      Candidate copy = copied.of(inputs);
      Candidate copies =
          copy.with(
              copy.inputs(), copy.output().withRows(copy.output().rows() * on.machines().size()));
      return price.seconds(mapAll(inputs, input -> input == copy ? copies : input), output, meter);
    };
  }

  private Candidate delivered(PhysicalNode input, boolean spreadsKeys) {
    if (!(input.operator() instanceof Operator.Receive)
        || !(tree.inputOf(input).operator() instanceof Operator.Send send)
        || send.routing() != Operator.Routing.HASH
        || send.keys().size() != 1) {
      return operators.rebuild(input).candidate();
    }
    Rebuilt rows = operators.rebuild(tree.inputOf(input).input());
    Layout target = operators.places().after(send);
    boolean replicates = spreadsKeys && (send.heavy() == null || send.heavy().replicated());
    Candidate received =
        rows.candidate()
            .sent(
                send,
                target,
                spreadsKeys ? target : skewed(target, send.keys().get(0), input),
                replicates ? traffic(rows.candidate(), send, target) : 1,
                planning.model());
    return operators.rememberSend(input, rows, received).candidate();
  }

  /** Of rows that are already hashed as the join needs them, only the heavy keys' copies move. */
  private double traffic(Candidate rows, Operator.Send send, Layout target) {
    Expression key = send.keys().get(0);
    double copies =
        send.heavy() == null
            ? 0
            : Skew.fractionWith(send.heavy().values(), key, block)
                * target.spread().machines().size();
    return copies + (rows.layout() == target && isHashedOn(rows, key) ? 0 : 1);
  }

  private Layout loadOf(Candidate rows, List<Expression> keys, PhysicalNode input) {
    return keys.stream()
        .filter(key -> isHashedOn(rows, key))
        .findFirst()
        .map(key -> skewed(rows.layout(), key, input))
        .orElse(rows.layout());
  }

  private boolean isHashedOn(Candidate rows, Expression key) {
    List<ImmutableSet<Column>> parts = rows.distribution().keys();
    return parts.size() == 1 && !Collections.disjoint(parts.get(0), classOf(key));
  }

  private Layout skewed(Layout layout, Expression key, PhysicalNode input) {
    if (!layout.isKeyed() || !layout.isReachable()) {
      return layout;
    }
    return Skew.of(classOf(key), block, planning.topology().cluster().machines().size()).stream()
        .filter(skew -> skew.isIn(flat.membersOf(input)))
        .findFirst()
        .map(skew -> layout.skewedBy(skew.values().get(0).value(), skew.largest()))
        .orElse(layout);
  }

  /** The distribution with each column that the block makes equal to a part of its key. */
  private Distribution widened(Distribution distribution) {
    return Distribution.of(
        distribution.layout(),
        mapAll(
            distribution.keys(),
            part -> {
              ImmutableSet.Builder<Column> equal = ImmutableSet.builder();
              part.forEach(column -> equal.addAll(Iterables.filter(classOf(column), Column.class)));
              return equal.build();
            }));
  }

  private List<? extends Expression> classOf(Expression key) {
    for (List<Column> equal : block.equalColumns()) {
      if (equal.contains(key)) {
        return equal;
      }
    }
    return List.of(key);
  }

  private Operator.@Nullable HeavyKeys heavyKeysOf(PhysicalNode input) {
    return input.operator() instanceof Operator.Receive
        ? ((Operator.Send) tree.inputOf(input).operator()).heavy()
        : null;
  }
}
