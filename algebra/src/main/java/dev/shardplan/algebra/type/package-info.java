/** SQL types and their values: order, text form, casts, and the one hash that places rows. */
@NullMarked
package dev.shardplan.algebra.type;

import org.jspecify.annotations.NullMarked;
