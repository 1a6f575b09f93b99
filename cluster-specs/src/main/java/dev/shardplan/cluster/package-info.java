/**
 * The description of a cluster: machines, links, tables with their statistics and placement, and
 * views. Start at {@link dev.shardplan.cluster.Cluster}.
 */
@NullMarked
package dev.shardplan.cluster;

import org.jspecify.annotations.NullMarked;
