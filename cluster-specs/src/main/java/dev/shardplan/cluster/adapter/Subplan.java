package dev.shardplan.cluster.adapter;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;

/**
 * The input of an {@link Operator.Pushed}, for one shard.
 *
 * @param root a tree of scans, filters, projections, joins and partial aggregates, whose machines
 *     and shard lists are to be ignored
 * @param tables for each table that is scanned, the shard to read; all are in one database
 */
public record Subplan(PhysicalNode root, ImmutableMap<Table, TranslatableTable> tables) {}
