/**
 * Guesses at how data and queries tend to be, for where statistics and samples say nothing. The
 * standard estimator takes columns to be independent, and multiplies by what these say.
 */
@NullMarked
package dev.shardplan.cost.rows.guesses;

import org.jspecify.annotations.NullMarked;
