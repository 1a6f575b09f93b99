/** The ways to read one table: in full, or through an index for ranges, keys or an order. */
@NullMarked
package dev.shardplan.optimizer.access;

import org.jspecify.annotations.NullMarked;
