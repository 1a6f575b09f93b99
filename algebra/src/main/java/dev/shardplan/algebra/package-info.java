/** The errors that every module reports, and the few helpers that they all share. */
@NullMarked
package dev.shardplan.algebra;

import org.jspecify.annotations.NullMarked;
