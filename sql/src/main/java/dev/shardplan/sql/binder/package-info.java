/**
 * Internal. The syntax tree to calls of the plan builder. Start at {@link
 * dev.shardplan.sql.binder.QueryBinder}.
 */
@NullMarked
package dev.shardplan.sql.binder;

import org.jspecify.annotations.NullMarked;
