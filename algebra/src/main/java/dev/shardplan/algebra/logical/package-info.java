/**
 * The logical operators: what a query computes, with no word of how or where. Columns are referred
 * to by identity, so an operator that only drops or reorders columns is never needed; whoever reads
 * an operator names the columns that it wants.
 */
@NullMarked
package dev.shardplan.algebra.logical;

import org.jspecify.annotations.NullMarked;
