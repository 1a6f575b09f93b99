/**
 * The one way to make a logical plan. It resolves names, checks types and turns subqueries into
 * joins, for Java callers and for every other front end. Start at {@link
 * dev.shardplan.algebra.builder.PlanBuilder}.
 */
@NullMarked
package dev.shardplan.algebra.builder;

import org.jspecify.annotations.NullMarked;
