/**
 * Sets plans side by side: what limits each, how it loads the machines, and what it decides
 * differently.
 */
@NullMarked
package dev.shardplan.optimizer.compare;

import org.jspecify.annotations.NullMarked;
