/**
 * Internal. Where rows can lie, how they move from one such place to another, and the priced pieces
 * that plans are made of.
 */
@NullMarked
package dev.shardplan.optimizer.distribution;

import org.jspecify.annotations.NullMarked;
