/** Benchmarks. Each class with a {@code main} is started by {@code benchmarks/run NAME}. */
@NullMarked
package dev.shardplan.benchmarks;

import org.jspecify.annotations.NullMarked;
