/** Internal. What one call of the optimizer carries everywhere: its settings and its progress. */
@NullMarked
package dev.shardplan.optimizer.context;

import org.jspecify.annotations.NullMarked;
