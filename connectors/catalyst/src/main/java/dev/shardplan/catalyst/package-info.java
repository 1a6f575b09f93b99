/**
 * The Spark extension: finds the regions of a plan that join, and replaces those for which a
 * clearly cheaper plan is found. Users need only {@link dev.shardplan.catalyst.ShardplanExtensions}
 * and {@link dev.shardplan.catalyst.ShardplanExplain}.
 */
@NullMarked
package dev.shardplan.catalyst;

import org.jspecify.annotations.NullMarked;
