/**
 * SQL text to logical plans, on JSqlParser's syntax tree and the one plan builder. Start at {@link
 * dev.shardplan.sql.Sql}.
 */
@NullMarked
package dev.shardplan.sql;

import org.jspecify.annotations.NullMarked;
