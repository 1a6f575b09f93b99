/**
 * Prices a finished plan. It is turned back into the planner's candidates, so that the same
 * estimator and formulas give its figures.
 */
@NullMarked
package dev.shardplan.optimizer.pricing;

import org.jspecify.annotations.NullMarked;
