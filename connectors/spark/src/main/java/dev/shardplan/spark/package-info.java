/**
 * Runs plans on Apache Spark, as trees of Spark's own physical operators in which each machine of
 * the plan is one partition. Start at {@link dev.shardplan.spark.SparkExecutor}.
 */
@NullMarked
package dev.shardplan.spark;

import org.jspecify.annotations.NullMarked;
