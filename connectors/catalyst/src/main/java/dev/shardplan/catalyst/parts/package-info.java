/**
 * Spark's types, expressions and aggregates as ours, or as foreign parts that keep Spark's meaning,
 * and back.
 */
@NullMarked
package dev.shardplan.catalyst.parts;

import org.jspecify.annotations.NullMarked;
