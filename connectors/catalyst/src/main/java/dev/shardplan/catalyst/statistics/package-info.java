/**
 * What is known of a plan's inputs: from the catalog, from Parquet footers and from a bounded
 * sample.
 */
@NullMarked
package dev.shardplan.catalyst.statistics;

import org.jspecify.annotations.NullMarked;
