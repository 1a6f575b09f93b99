/** Internal. Drops rows early that a later join would drop, by the keys of its other input. */
@NullMarked
package dev.shardplan.optimizer.runtimefilter;

import org.jspecify.annotations.NullMarked;
