/** Internal. Moves joins and groupings into the databases that hold their tables. */
@NullMarked
package dev.shardplan.optimizer.pushdown;

import org.jspecify.annotations.NullMarked;
