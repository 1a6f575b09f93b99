/**
 * Internal. Turns a rewritten logical plan into fragments: each operator offers its cheapest
 * candidate for each distribution, from the leaves up.
 */
@NullMarked
package dev.shardplan.optimizer.planner;

import org.jspecify.annotations.NullMarked;
