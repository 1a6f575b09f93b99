package dev.shardplan.cluster;

import com.google.common.collect.ImmutableList;

/**
 * A promise that each row whose key has no NULL has a partner in another table.
 *
 * @param columns positions in the table that has the key
 * @param referencedColumns positions in the referenced table
 */
public record ForeignKey(
    ImmutableList<Integer> columns,
    String referencedTable,
    ImmutableList<Integer> referencedColumns) {}
