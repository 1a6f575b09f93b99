package dev.shardplan.spark;

import com.google.common.collect.Iterators;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.type.RowHash;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.DirectShufflePartitionID;
import org.apache.spark.sql.catalyst.plans.physical.IdentityBroadcastMode$;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.ShufflePartitionIdPassThrough;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** Sends, as Spark's shuffles and broadcasts. */
final class Exchanges {
  private Exchanges() {}

  static Rows gather(Rows rows) {
    return shuffle(rows, SinglePartition$.MODULE$);
  }

  /**
   * Routes by our own hash, so that rows meet those of a table that was placed by it.
   *
   * @param targets the partition for each bucket
   */
  static Rows hash(
      Rows rows,
      Translator translator,
      List<Expression> keys,
      List<Integer> targets,
      int partitions) {
    return shuffle(
        rows,
        new ShufflePartitionIdPassThrough(
            new DirectShufflePartitionID(lookUpBucket(translator, keys, targets)), partitions));
  }

  /** The entry, from a list with one for each bucket, for the bucket of the keys. */
  static org.apache.spark.sql.catalyst.expressions.Expression lookUpBucket(
      Translator translator, List<? extends Expression> keys, List<Integer> entries) {
    return translator.apply(
        keys,
        values -> entries.get(RowHash.bucket(Arrays.asList(values), entries.size())),
        DataTypes.IntegerType);
  }

  private static Rows shuffle(Rows rows, Partitioning partitioning) {
    return rows.with(
        new ShuffleExchangeExec(
            partitioning, rows.plan(), ENSURE_REQUIREMENTS$.MODULE$, Option.empty(), false));
  }

  /**
   * Gives every partition all of the rows, for a reader that is not one of Spark's broadcast joins.
   */
  static Rows broadcast(Rows rows, int partitions) {
    return Rows.computed(
        "BroadcastRows",
        rows.columns(),
        rows.types(),
        List.of(new BroadcastExchangeExec(IdentityBroadcastMode$.MODULE$, rows.plan())),
        inputs -> {
          Broadcast<InternalRow[]> sent = inputs.get(0).executeBroadcast();
          return JavaSparkContext.fromSparkContext(inputs.get(0).sparkContext())
              .parallelize(Collections.nCopies(partitions, 0), partitions)
              .flatMap(unused -> Iterators.forArray(sent.value()));
        });
  }
}
