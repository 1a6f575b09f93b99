/**
 * Internal. The logical rewrites, one to a file. {@link dev.shardplan.optimizer.rewrite.Rewriter}
 * lists them in order.
 */
@NullMarked
package dev.shardplan.optimizer.rewrite;

import org.jspecify.annotations.NullMarked;
