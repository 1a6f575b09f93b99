/** The checks of a physical plan that need no cluster, for the optimizer and for executors. */
@NullMarked
package dev.shardplan.algebra.check;

import org.jspecify.annotations.NullMarked;
