/**
 * Ways to state a query without SQL: JSON, data sources, and streams of the caller's own objects.
 */
@NullMarked
package dev.shardplan.query;

import org.jspecify.annotations.NullMarked;
