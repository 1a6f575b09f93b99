/**
 * Internal. Estimates a finished plan again, from its origins, and has it priced as the search
 * would.
 */
@NullMarked
package dev.shardplan.optimizer.pricing;

import org.jspecify.annotations.NullMarked;
