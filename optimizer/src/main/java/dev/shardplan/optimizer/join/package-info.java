/**
 * Internal. The one search over join order and data movement. {@link
 * dev.shardplan.optimizer.join.JoinPlanner} reads top to bottom.
 */
@NullMarked
package dev.shardplan.optimizer.join;

import org.jspecify.annotations.NullMarked;
