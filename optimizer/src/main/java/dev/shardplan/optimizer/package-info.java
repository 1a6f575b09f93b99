/**
 * The optimizer's entry point: start at {@link dev.shardplan.optimizer.Optimizer}. The packages
 * below this one are internal.
 */
@NullMarked
package dev.shardplan.optimizer;

import org.jspecify.annotations.NullMarked;
