package dev.shardplan.algebra.physical;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;

/**
 * An operator in its place. It runs once on each of its machines, on that machine's rows of its
 * inputs. Only the inputs of a union may run on fewer machines than their reader.
 *
 * @param columns the columns of each output row, in order: those that are needed above, from among
 *     all that the operator has
 * @param estimate this operator's own cost, without its inputs', and the size of its output
 */
public record PhysicalNode(
    Operator operator,
    ImmutableList<PhysicalNode> inputs,
    ImmutableList<Column> columns,
    ImmutableList<String> machines,
    Estimate estimate) {
  /** Whether this is a semi join that only drops rows early which a join above it would drop. */
  public boolean isRuntimeFilter() {
    return operator instanceof Operator.Join join && join.isReduction();
  }

  /** The first input. */
  public PhysicalNode input() {
    return inputs.get(0);
  }

  /** Another operator in this one's place. */
  public PhysicalNode with(Operator other, ImmutableList<PhysicalNode> newInputs) {
    return new PhysicalNode(other, newInputs, columns, machines, estimate);
  }
}
