/**
 * Estimates of how many rows each operator gives, and what values they hold. Only costs rest on
 * them: a wrong estimate gives a slower plan, never other rows.
 */
@NullMarked
package dev.shardplan.cost.rows;

import org.jspecify.annotations.NullMarked;
