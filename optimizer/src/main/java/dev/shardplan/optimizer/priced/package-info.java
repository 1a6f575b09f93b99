/**
 * Internal. The rules that only a price can justify, one to a file. {@link
 * dev.shardplan.optimizer.priced.PricedRules} lists them in order.
 */
@NullMarked
package dev.shardplan.optimizer.priced;

import org.jspecify.annotations.NullMarked;
