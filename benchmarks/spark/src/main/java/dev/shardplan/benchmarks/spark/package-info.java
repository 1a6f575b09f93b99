/** Our plans beside Spark's own, on the same files and executors. */
@NullMarked
package dev.shardplan.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
