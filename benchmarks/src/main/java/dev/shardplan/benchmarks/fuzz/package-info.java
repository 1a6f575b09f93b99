/** Jazzer targets for the readers and the SQL binder. See docs/limits.md. */
@NullMarked
package dev.shardplan.benchmarks.fuzz;

import org.jspecify.annotations.NullMarked;
