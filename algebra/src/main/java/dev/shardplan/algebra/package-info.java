/** The errors that every module reports, and the limits, names and units that they share. */
@NullMarked
package dev.shardplan.algebra;

import org.jspecify.annotations.NullMarked;
