/** The built-in functions, and the registry that picks an overload for a call. */
@NullMarked
package dev.shardplan.algebra.function;

import org.jspecify.annotations.NullMarked;
