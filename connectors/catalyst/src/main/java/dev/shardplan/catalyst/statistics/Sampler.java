package dev.shardplan.catalyst.statistics;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.catalyst.trees.Scala.seq;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Futures;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.reflect.ClassTag;

/** Draws a {@link Sample} by a Spark job whose work does not grow with the table. */
final class Sampler {
  private static final int MOST_SPLITS = 16;
  private static final long MOST_ROWS_READ = 1_000_000;
  private static final int ROWS_KEPT = 30_000;
  private static final long BYTES_KEPT = 16 << 20;

  /** Where nothing else counts the rows, splits are so small that they are read to their ends. */
  private static final long BYTES_OF_A_COUNTED_SPLIT = 8 << 20;

  private static final double FEWEST_BYTES_OF_A_ROW = 10;

  private static final String DESCRIPTION = "spark.job.description";

  private Sampler() {}

  /**
   * Starts the job.
   *
   * @param rows the table's, if they are known
   * @param blocks at most so many of its splits have rows
   */
  static Future<Supplier<Sample>> start(
      SparkSession spark, Input input, List<Attribute> columns, OptionalDouble rows, int blocks) {
    SparkSession session = spark.cloneSession();
    session.conf().set(SQLConf.FILES_MIN_PARTITION_NUM().key(), MOST_SPLITS);
    session.conf().set(SQLConf.FILES_OPEN_COST_IN_BYTES().key(), 1 << 20);
    session.conf().set(SQLConf.BUCKETING_ENABLED().key(), false);
    if (rows.isEmpty()) {
      session.conf().set(SQLConf.FILES_MAX_PARTITION_BYTES().key(), BYTES_OF_A_COUNTED_SPLIT);
    }
    SparkContext context = spark.sparkContext();
    String description = context.getLocalProperty(DESCRIPTION);
    context.setLocalProperty(DESCRIPTION, "Shardplan samples " + input.name());
    try {
      return session.withActive(
          () ->
              SQLExecution.withSQLConfPropagated(
                  session,
                  () ->
                      submit(
                          session,
                          new Project(seq(columns), input.planIn(session)),
                          rows,
                          blocks,
                          input.bytes())));
    } finally {
      context.setLocalProperty(DESCRIPTION, description);
    }
  }

  private static Future<Supplier<Sample>> submit(
      SparkSession session, LogicalPlan scan, OptionalDouble rows, int blocks, double bytes) {
    RDD<InternalRow> all =
        QueryExecution.prepareExecutedPlan(
                session, session.sessionState().planner().plan(scan).next())
            .execute();
    int splits = all.getNumPartitions();
    Set<Integer> chosen =
        new HashSet<>(evenly(IntStream.range(0, splits).boxed().toList(), MOST_SPLITS));
    int shares = Math.max(1, Math.min(blocks, chosen.size()));
    StructType schema = scan.schema();
    Block.Reader reader =
        new Block.Reader(
            schema,
            rows.isPresent() ? MOST_ROWS_READ / shares : MOST_ROWS_READ,
            ROWS_KEPT / shares,
            BYTES_KEPT / shares);
    return Futures.lazyTransform(
        JavaRDD.fromRDD(
                PartitionPruningRDD.create(
                    all, (scala.Function1<Object, Object> & java.io.Serializable) chosen::contains),
                ClassTag.apply(InternalRow.class))
            .mapPartitions(reader::read)
            .collectAsync(),
        read ->
            () ->
                new Sample(
                    schema,
                    keepIf(read, block -> block.rowsRead() > 0),
                    rows.orElseGet(
                        () -> counted(read, (double) splits / Math.max(1, chosen.size()), bytes))));
  }

  /** A compressed file is one split, however large, and may have been read only in part. */
  private static double counted(List<Block> read, double splitsForEach, double bytes) {
    double rows = (double) read.stream().mapToLong(Block::rowsRead).sum() * splitsForEach;
    return Iterables.any(read, block -> block.rowsRead() == MOST_ROWS_READ)
        ? Math.max(2 * rows, bytes / FEWEST_BYTES_OF_A_ROW)
        : rows;
  }

  /** At most so many, the first and the last among them. */
  static <T> List<T> evenly(List<T> items, int most) {
    return items.size() <= most
        ? items
        : IntStream.range(0, most)
            .mapToObj(i -> items.get((int) (i * (items.size() - 1L) / (most - 1))))
            .toList();
  }
}
