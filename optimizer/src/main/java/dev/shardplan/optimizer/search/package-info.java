/** What a caller can tell the search, and what it can learn of it. */
@NullMarked
package dev.shardplan.optimizer.search;

import org.jspecify.annotations.NullMarked;
