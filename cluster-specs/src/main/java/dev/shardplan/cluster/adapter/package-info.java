/**
 * Table adapters: how rows, tables and functions that live elsewhere enter a cluster. Start at
 * {@link dev.shardplan.cluster.adapter.TableFactory}.
 */
@NullMarked
package dev.shardplan.cluster.adapter;

import org.jspecify.annotations.NullMarked;
