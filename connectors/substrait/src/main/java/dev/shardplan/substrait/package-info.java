/**
 * Plans from and to Substrait. Start at {@link dev.shardplan.substrait.Substrait}. Here {@code
 * Expression} is usually Substrait's message, and {@code Type} is always the algebra's.
 */
@NullMarked
package dev.shardplan.substrait;

import org.jspecify.annotations.NullMarked;
