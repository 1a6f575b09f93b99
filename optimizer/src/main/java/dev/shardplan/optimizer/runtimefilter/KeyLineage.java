package dev.shardplan.optimizer.runtimefilter;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Output;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A join key, followed down one input of its join. Dropping the rows with some values of the key at
 * any step drops just the rows with those values at the top. And each step has all the values that
 * the top has.
 *
 * @param above the step before, or null at the join's input
 * @param position which input of the operator above this is
 * @param costAbove about how much of the cost above shrinks with this step's rows
 */
record KeyLineage(
    @Nullable KeyLineage above,
    int depth,
    int position,
    Candidate node,
    Column column,
    double costAbove) {
  /** A lineage ends here, or the work on a join of thousands of tables would be quadratic. */
  private static final int MOST_STEPS = 100;

  static KeyLineage start(Candidate join, int side, Column key) {
    return new KeyLineage(null, 0, side, join.inputs().get(side), key, shareOfCost(join, side));
  }

  private static double shareOfCost(Candidate node, int position) {
    double rows = 0;
    for (Candidate input : node.inputs()) {
      rows += input.output().rows();
    }
    return node.ownCost() * node.inputs().get(position).output().rows() / rows;
  }

  /**
   * The next steps. There are none below a limit, a union, a temp or the input that a join pads.
   */
  List<KeyLineage> below() {
    if (depth == MOST_STEPS) {
      return List.of();
    }
    Operator operator = node.operator();
    if (operator instanceof Operator.Join join) {
      return belowJoin(join);
    }
    Expression source =
        operator instanceof Operator.Project project
            ? Assignment.asMap(project.assignments()).getOrDefault(column, column)
            : column;
    boolean passes =
        operator instanceof Operator.Receive
            || operator instanceof Operator.Send
            || operator instanceof Operator.Filter
            || (operator instanceof Operator.Sort sort && sort.limit() == Sort.NO_LIMIT)
            || operator instanceof Operator.Project
            || (operator instanceof CallOperator.Foreign foreign
                && foreign.operator().isDeterministic()
                && !foreign.results().contains(column))
            || (operator instanceof LimitOperator.GroupLimit limit
                && limit.partition().contains(column))
            || (operator instanceof CallOperator.Generate generate
                && !generate.call().results().contains(column))
            || (operator instanceof Operator.Aggregate aggregate
                && aggregate.keys().contains(column))
            || (operator instanceof Operator.Window window && window.partition().contains(column));
    return passes && source instanceof Column input ? List.of(step(0, input)) : List.of();
  }

  private List<KeyLineage> belowJoin(Operator.Join join) {
    boolean isLeft = node.input().output().columns().contains(column);
    if (join.algorithm() == Operator.JoinAlgorithm.LOOKUP) {
      // A table that is looked up has only the rows that the other input asks for.
      int table = join.build() == Operator.Side.LEFT ? 0 : 1;
      return keepIf(belowEitherInput(join, isLeft), step -> step.position != table);
    }
    return belowEitherInput(join, isLeft);
  }

  private List<KeyLineage> belowEitherInput(Operator.Join join, boolean isLeft) {
    if (join.kind() != JoinKind.INNER) {
      return isLeft && join.kind() != JoinKind.FULL ? List.of(step(0, column)) : List.of();
    }
    KeyLineage own = step(isLeft ? 0 : 1, column);
    for (Operator.JoinKey key : join.keys()) {
      if ((isLeft ? key.left() : key.right()) == column
          && (isLeft ? key.right() : key.left()) instanceof Column equal) {
        return List.of(own, step(isLeft ? 1 : 0, equal));
      }
    }
    return List.of(own);
  }

  private KeyLineage step(int input, Column inputColumn) {
    return new KeyLineage(
        this,
        depth + 1,
        input,
        node.inputs().get(input),
        inputColumn,
        costAbove + shareOfCost(node, input));
  }

  /**
   * Whether an operator can be put on top of this step, to see each of its rows once. It would not
   * keep an order.
   */
  boolean isOpen() {
    return !(node.operator() instanceof Operator.Send)
        && !node.partitioning().isReplicated()
        && !(node.operator() instanceof Operator.Scan scan && !scan.lookupKeys().isEmpty())
        && !node.hasHeavyKeys()
        && node.order().isEmpty();
  }

  /** The join's input with this step replaced by one that has a fraction of its rows. */
  Candidate replacedBy(Candidate replacement, double fraction) {
    if (above == null) {
      return replacement;
    }
    List<Candidate> inputs = new ArrayList<>(above.node.inputs());
    inputs.set(position, replacement);
    Output before = above.node.output();
    return above.replacedBy(
        above.node.with(inputs, before.withRows(Math.max(1, before.rows() * fraction))), fraction);
  }
}
