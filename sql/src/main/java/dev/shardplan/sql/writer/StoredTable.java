package dev.shardplan.sql.writer;

import java.util.function.IntFunction;

/**
 * How a database reads one table.
 *
 * @param from what stands after FROM
 * @param column the value of the column at a position, in its declared type. Text has no padding,
 *     and a collation under which only the same characters are equal.
 */
public record StoredTable(SqlText from, IntFunction<SqlText> column) {}
