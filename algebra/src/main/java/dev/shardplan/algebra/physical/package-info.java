/**
 * The physical plan: fragments of operators, each on named machines, with their estimates. This is
 * what an executor is handed.
 */
@NullMarked
package dev.shardplan.algebra.physical;

import org.jspecify.annotations.NullMarked;
