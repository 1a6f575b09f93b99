package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.optimizer.rewrite.RotateLeftJoins;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A tree of physical joins laid out as the block that a search would have ordered. A sub-join's
 * size then does not depend on the order of its joins, so two orders can be compared.
 */
final class FlatPlan {
  private final PlanTree tree;
  private final Rebuilder operators;
  private final boolean isOneJoin;
  private final List<JoinBlock.Member> members = new ArrayList<>();
  private final List<Expression> conjuncts = new ArrayList<>();

  /** The members of each operator in the block, down to the members themselves. */
  private final Map<PhysicalNode, Long> sets = new IdentityHashMap<>();

  /** The block's joins and filters, each after those below it. */
  private final List<PhysicalNode> steps = new ArrayList<>();

  private final LogicalNode meaning;

  private FlatPlan(PhysicalNode top, PlanTree tree, Rebuilder operators, boolean isOneJoin) {
    this.tree = tree;
    this.operators = operators;
    this.isOneJoin = isOneJoin;
    this.meaning = addStep(top);
  }

  /** All joins from here down or, if they are too many or put off a condition, just the top one. */
  static FlatPlan of(PhysicalNode top, PlanTree tree, Rebuilder operators) {
    FlatPlan flat = new FlatPlan(top, tree, operators, false);
    return flat.members.size() <= JoinBlock.MOST_MEMBERS && flat.appliesConditionsEarly()
        ? flat
        : new FlatPlan(top, tree, operators, true);
  }

  static boolean startsAt(PhysicalNode node, PlanTree tree) {
    return node.operator() instanceof Operator.Join || filtersItsJoin(node, tree);
  }

  /**
   * An outer or mark join has no place for the block's other conditions, so a filter follows it.
   */
  private static boolean filtersItsJoin(PhysicalNode node, PlanTree tree) {
    return node.operator() instanceof Operator.Filter filter
        && filter.condition().isMovable()
        && tree.inputOf(node).operator() instanceof Operator.Join join
        && join.kind() != JoinKind.INNER
        && !standsAlone(join);
  }

  /** As in the search, a full join, or an outer one that is volatile, is a block of its own. */
  private static boolean standsAlone(Operator.Join join) {
    return join.kind() == JoinKind.FULL
        || (join.kind() != JoinKind.INNER
            && (join.residual().isVolatile() || join.test().isVolatile()));
  }

  JoinBlock block() {
    return new JoinBlock(members, conjuncts);
  }

  LogicalNode meaning() {
    return meaning;
  }

  List<PhysicalNode> steps() {
    return steps;
  }

  long membersOf(PhysicalNode node) {
    return requireNonNull(sets.get(unsent(node)));
  }

  /** The operator whose rows these are, before any send. */
  private PhysicalNode unsent(PhysicalNode node) {
    return node.operator() instanceof Operator.Receive
        ? unsent(tree.inputOf(tree.inputOf(node)))
        : node;
  }

  private LogicalNode addFree(PhysicalNode given) {
    PhysicalNode node = unsent(given);
    boolean dissolves =
        !isOneJoin
            && startsAt(node, tree)
            && !(node.operator() instanceof Operator.Join join && standsAlone(join));
    return dissolves ? addStep(node) : addMember(node, rows -> null);
  }

  private LogicalNode addMember(
      PhysicalNode node, Function<LogicalNode, ? extends @Nullable Join> attachment) {
    Rebuilt member = operators.rebuild(node);
    sets.put(node, 1L << members.size());
    members.add(
        new JoinBlock.Member(
            member.meaning(), member.estimate(), attachment.apply(member.meaning())));
    return member.meaning();
  }

  private LogicalNode addStep(PhysicalNode node) {
    List<PhysicalNode> inputs = tree.inputsOf(node);
    LogicalNode result;
    if (!(node.operator() instanceof Operator.Join join)) {
      Expression condition = ((Operator.Filter) node.operator()).condition();
      result = new Filter(addStep(inputs.get(0)), condition);
      conjuncts.addAll(Junction.conjuncts(condition));
    } else if (join.kind() == JoinKind.INNER) {
      result = new InnerJoin(mapAll(inputs, this::addFree), conditionOf(join));
      conjuncts.addAll(Junction.conjuncts(conditionOf(join)));
    } else {
      LogicalNode left =
          standsAlone(join)
              ? addMember(unsent(inputs.get(0)), rows -> null)
              : addFree(inputs.get(0));
      result = attach(left, join, unsent(inputs.get(1)));
    }
    finish(node);
    return result;
  }

  private LogicalNode attach(LogicalNode left, Operator.Join join, PhysicalNode right) {
    if (!isOneJoin && rotates(join, right)) {
      List<PhysicalNode> inputs = mapAll(tree.inputsOf(right), this::unsent);
      LogicalNode result =
          attach(
              attach(left, join, inputs.get(0)), (Operator.Join) right.operator(), inputs.get(1));
      finish(right);
      return result;
    }
    Function<LogicalNode, Join> logical =
        rows -> new Join(join.kind(), left, rows, conditionOf(join), join.test(), join.mark());
    return logical.apply(addMember(right, logical));
  }

  /** Whether {@code a LEFT (b LEFT c)} is an order of {@code (a LEFT b) LEFT c}. */
  private boolean rotates(Operator.Join outer, PhysicalNode right) {
    if (outer.kind() != JoinKind.LEFT || !isJoin(right, JoinKind.LEFT)) {
      return false;
    }
    return RotateLeftJoins.holds(
        conditionOf(outer),
        conditionOf((Operator.Join) right.operator()),
        Set.copyOf(right.input().columns()),
        Set.copyOf(right.inputs().get(1).columns()));
  }

  private void finish(PhysicalNode step) {
    sets.put(
        step, tree.inputsOf(step).stream().mapToLong(this::membersOf).reduce(0, (a, b) -> a | b));
    steps.add(step);
  }

  /**
   * An estimator takes each condition to hold as soon as its members are joined. A plan written by
   * hand may test it later.
   */
  private boolean appliesConditionsEarly() {
    JoinBlock block = block();
    for (PhysicalNode step : steps) {
      if (step.operator() instanceof Operator.Join join && join.kind() == JoinKind.INNER) {
        for (PhysicalNode input : tree.inputsOf(step)) {
          long set = membersOf(input);
          if (Long.bitCount(set) > 1
              && (set & block.free()) != 0
              && Iterables.any(
                  Junction.conjuncts(conditionOf(join)),
                  conjunct -> (block.membersOf(conjunct) & ~set) == 0)) {
            return false;
          }
        }
        for (List<Column> equal : block.equalColumns()) {
          boolean isSpanned =
              Iterables.all(
                  tree.inputsOf(step), input -> (membersOf(input) & block.membersOf(equal)) != 0);
          if (isSpanned && !conditionOf(join).readsAny(Set.copyOf(equal))) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private static boolean isJoin(PhysicalNode node, JoinKind kind) {
    return node.operator() instanceof Operator.Join join && join.kind() == kind;
  }

  private static Expression conditionOf(Operator.Join join) {
    return Junction.and(
        concat(mapAll(join.keys(), Operator.JoinKey::asComparison), List.of(join.residual())));
  }
}
