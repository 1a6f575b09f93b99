/**
 * SQL text to logical plans, through a syntax tree and the one plan builder. Start at {@link
 * dev.shardplan.sql.Sql}.
 */
@NullMarked
package dev.shardplan.sql;

import org.jspecify.annotations.NullMarked;
