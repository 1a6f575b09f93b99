/**
 * Typed, immutable expressions under three-valued logic; how functions are declared; the one
 * evaluator; and normal forms.
 */
@NullMarked
package dev.shardplan.algebra.expression;

import org.jspecify.annotations.NullMarked;
