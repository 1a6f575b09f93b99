/**
 * Restates expressions and subplans as SQL for a database, with exactly Shardplan's meaning or not
 * at all. Start at {@link dev.shardplan.sql.writer.SqlWriter}.
 */
@NullMarked
package dev.shardplan.sql.writer;

import org.jspecify.annotations.NullMarked;
