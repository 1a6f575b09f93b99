/**
 * Internal. Priced trees of physical operators. {@link dev.shardplan.optimizer.physical.Pricer}
 * makes every one of them, for the search and for a given plan alike.
 */
@NullMarked
package dev.shardplan.optimizer.physical;

import org.jspecify.annotations.NullMarked;
