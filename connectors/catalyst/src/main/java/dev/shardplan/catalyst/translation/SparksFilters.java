package dev.shardplan.catalyst.translation;

import static dev.shardplan.catalyst.trees.Scala.seq;

import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.catalyst.trees.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/** Spark's runtime filters: those that it has put into a plan, and Bloom filters for ours. */
final class SparksFilters {
  /** Below this many keys, a filter's size does not matter and a wrong estimate does. */
  private static final long FEWEST_KEYS = 10_000;

  /** Of the bytes of the table that may be pruned. */
  private static final double MOST_READ_AGAIN = 0.1;

  private SparksFilters() {}

  static boolean isRuntimeFilter(Expression test) {
    return test instanceof DynamicPruning || test instanceof BloomFilterMightContain;
  }

  /**
   * Spark prunes partitions by a small table's keys only if a join broadcasts that very table,
   * which ours may not. So it is allowed to read the table once more.
   */
  static Expression standingAlone(Expression test, double scannedBytes) {
    return test instanceof DynamicPruningSubquery pruning
            && (SparksJoins.SELECTION.canBroadcastBySize(pruning.buildQuery(), SQLConf.get())
                || Shapes.bytesRead(pruning.buildQuery()) <= MOST_READ_AGAIN * scannedBytes)
        ? Trees.withFields(test, Boolean.class, onlyInBroadcast -> false)
        : test;
  }

  /** Passes each value that is among the keys, and a few more. */
  static Expression bloomFilter(
      List<Expression> value, LogicalPlan source, List<Expression> key, double keys) {
    SQLConf settings = SQLConf.get();
    long expected =
        Math.min(
            Math.max(FEWEST_KEYS, (long) keys),
            (Long) settings.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_ITEMS()));
    long bits =
        Math.min(
            (long) (KeyFilters.bytesFor((double) expected) * Byte.SIZE),
            (Long) settings.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_BITS()));
    Expression filter =
        new BloomFilterAggregate(hash(key), Trees.constant(expected), Trees.constant(bits))
            .toAggregateExpression();
    LogicalPlan collected =
        new Aggregate(
            seq(List.of()),
            seq(List.of(Trees.named("bloomFilter", filter))),
            source,
            Option.empty());
    return new BloomFilterMightContain(
        new ScalarSubquery(
            collected,
            seq(List.of()),
            NamedExpression.newExprId(),
            seq(List.of()),
            Option.empty(),
            Option.empty(),
            Option.empty()),
        hash(value));
  }

  private static Expression hash(List<Expression> parts) {
    return new XxHash64(seq(parts));
  }
}
