/** Internal. The checks behind {@link dev.shardplan.optimizer.PlanChecker}. */
@NullMarked
package dev.shardplan.optimizer.check;

import org.jspecify.annotations.NullMarked;
