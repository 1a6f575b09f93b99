/** The price, in seconds, of each physical operator on a cluster's machines and links. */
@NullMarked
package dev.shardplan.cost;

import org.jspecify.annotations.NullMarked;
