/**
 * Reads a region of Spark's plan into our algebra, and writes our plan as Spark's logical
 * operators.
 */
@NullMarked
package dev.shardplan.catalyst.translation;

import org.jspecify.annotations.NullMarked;
