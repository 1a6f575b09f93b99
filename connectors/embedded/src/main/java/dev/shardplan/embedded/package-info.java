/**
 * Runs a physical plan in one process. Start at {@link dev.shardplan.embedded.EmbeddedExecutor}; to
 * write an executor of your own, read {@code Execution}.
 */
@NullMarked
package dev.shardplan.embedded;

import org.jspecify.annotations.NullMarked;
