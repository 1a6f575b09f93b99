package dev.shardplan.algebra.physical;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.SortKey;

/**
 * The index that a scan reads, for the values and ranges that its filter allows. Only the order
 * changes what the scan gives.
 *
 * @param columns the index's, as positions in the table
 * @param lookupKeys the columns whose wanted values a join above gives
 */
public record IndexRead(
    ImmutableList<Integer> columns,
    String method,
    ImmutableList<Column> lookupKeys,
    ImmutableList<SortKey> order) {}
