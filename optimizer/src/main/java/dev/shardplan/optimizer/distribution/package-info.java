/** Internal. Where rows can lie: which shards and copies a scan reads, and where a send can go. */
@NullMarked
package dev.shardplan.optimizer.distribution;

import org.jspecify.annotations.NullMarked;
