/**
 * Rewrites of the logical plan, for users to write as we do. Start at {@link
 * dev.shardplan.optimizer.rule.Rule}.
 */
@NullMarked
package dev.shardplan.optimizer.rule;

import org.jspecify.annotations.NullMarked;
