package dev.shardplan.optimizer.pricing;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;

/**
 * One reduction of a plan.
 *
 * @param path from an input of the join that it serves, down to its semi join
 * @param collector the scan or temp reader at which the collecting of keys starts
 * @param origin the scan or temp reader that gives the same rows to the join's other input
 * @param key the column that is collected
 * @param target the column that is tested
 * @param depth how far the join that it serves is from the result
 */
record Reduction(
    ImmutableList<PhysicalNode> path,
    PhysicalNode collector,
    PhysicalNode origin,
    Column key,
    Column target,
    int depth) {
  PhysicalNode test() {
    return path.get(path.size() - 1);
  }

  boolean usesBloomFilter() {
    return ((Operator.Join) test().operator()).keys().isEmpty();
  }
}
