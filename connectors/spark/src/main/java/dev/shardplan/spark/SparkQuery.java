package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.seq;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkThrowable;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** One plan as trees of Spark's physical operators. */
public final class SparkQuery {
  private static final int MOST_ATTEMPTS = 3;
  private static final String LOST_TEMP = "CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND";

  private final org.apache.spark.sql.classic.SparkSession session;
  private final List<LogicalPlan.Output> outputs;

  /** Spark's operators run once, so each attempt needs its own. */
  private final Supplier<Stages> lowering;

  private Stages stages;
  private boolean hasRun;

  SparkQuery(
      org.apache.spark.sql.classic.SparkSession session,
      List<LogicalPlan.Output> outputs,
      Supplier<Stages> lowering) {
    this.session = session;
    this.outputs = outputs;
    this.lowering = lowering;
    this.stages = lowering.get();
  }

  /** The trees in the order in which they run: temps and Bloom filters, and last the result. */
  public List<SparkPlan> trees() {
    return stages.trees();
  }

  /**
   * Runs the plan, and gives its rows with every digit, in the classes that {@link Type.Kind}
   * names.
   *
   * @throws EvaluationException if an expression fails on a row
   * @throws CancellationException if the thread is interrupted, which it stays
   */
  public List<List<@Nullable Object>> collect() {
    try {
      return run(
          result -> {
            List<Codec> codecs = result.codecs();
            return mapAll(
                Arrays.asList(result.plan().executeCollect()),
                row -> Arrays.asList(Codec.read(row, codecs)));
          });
    } catch (CancellationException e) {
      throw e;
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      throw explained(e);
    }
  }

  private Rows rowsOf(SparkPlan result) {
    return new Rows(result, mapAll(outputs, LogicalPlan.Output::column));
  }

  /** Starts all over if a temp is lost, so that all its readers see the same rows. */
  private synchronized <T> T run(Function<Rows, T> action) {
    for (int attempt = 1; ; attempt++) {
      stages = hasRun ? lowering.get() : stages;
      hasRun = true;
      try {
        return session.withActive(
            () ->
                SQLExecution.withSQLConfPropagated(
                    session, () -> stages.run(result -> action.apply(rowsOf(result)))));
      } catch (Exception e) {
        if (e instanceof InterruptedException || Thread.currentThread().isInterrupted()) {
          Thread.currentThread().interrupt();
          throw new CancellationException("the query was interrupted");
        }
        if (attempt == MOST_ATTEMPTS || !hasLostATemp(e)) {
          throw e;
        }
      }
    }
  }

  private static boolean hasLostATemp(Exception failure) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof SparkThrowable error && LOST_TEMP.equals(error.getCondition()));
  }

  private static ShardplanException explained(Exception failure) {
    for (Throwable cause : Lists.reverse(Throwables.getCausalChain(failure))) {
      if (cause instanceof ShardplanException known) {
        return known;
      }
      if (cause instanceof SparkThrowable error && error.getCondition() != null) {
        if (error.getCondition().endsWith("BY_ZERO")) {
          return new EvaluationException("division by zero");
        }
        if (error.getCondition().equals("SCALAR_SUBQUERY_TOO_MANY_ROWS")) {
          return new EvaluationException("a subquery used as a value gave more than one row");
        }
      }
      if (cause instanceof ArithmeticException) {
        return new EvaluationException("a number is out of range for its type");
      }
    }
    return new ShardplanException(
        "Spark failed: " + Scala.firstLine(Throwables.getRootCause(failure)), failure);
  }

  Dataset<Row> dataset(org.apache.spark.sql.classic.SparkSession user) {
    boolean hasTime = user.sessionState().conf().isTimeTypeEnabled();
    List<DataType> types =
        Streams.zip(
                outputs.stream(),
                rowsOf(stages.result()).types().stream(),
                (output, held) -> SparkTypes.shownAs(output.column().type(), held, hasTime))
            .toList();
    return user.internalCreateDataFrame(
        new Deferred(
            session.sparkContext(), Suppliers.memoize(() -> run(result -> store(result, types)))),
        new StructType(
            Streams.zip(
                    outputs.stream(),
                    types.stream(),
                    (output, type) -> DataTypes.createStructField(output.name(), type, true))
                .toArray(StructField[]::new)),
        false);
  }

  /** Writes the result to a shuffle, from which any number of actions can read it with no temp. */
  private static RDD<InternalRow> store(Rows result, List<DataType> types) {
    List<Expression> values =
        IntStream.range(0, types.size())
            .mapToObj(
                i ->
                    shown(
                        result.plan().output().apply(i),
                        result.columns().get(i).type(),
                        types.get(i)))
            .toList();
    JavaRDD<InternalRow> stored =
        Scala.run(Exchanges.gather(result.project(result.columns(), values)).plan());
    stored.foreachPartition(unused -> {});
    return stored.rdd();
  }

  private static Expression shown(Expression value, Type type, DataType wanted) {
    if (!type.equals(Type.OPAQUE) || !value.dataType().equals(SparkTypes.BOXED)) {
      return Catalyst.convert(value, type, Codec.of(type, wanted));
    }
    Codec box = Codec.of(type);
    return Catalyst.apply(
        row -> {
          Object held = box.read(row, 0);
          return held == null || held instanceof byte[]
              ? held
              : Values.toText(held).getBytes(StandardCharsets.UTF_8);
        },
        List.of(value),
        wanted,
        true);
  }

  /** Runs the query when an action first asks for its partitions. */
  private static final class Deferred extends RDD<InternalRow> {
    private static final long serialVersionUID = 1;
    private final transient Supplier<RDD<InternalRow>> rows;

    Deferred(SparkContext context, Supplier<RDD<InternalRow>> rows) {
      super(context, seq(List.of()), Scala.rowTag());
      this.rows = rows;
    }

    @Override
    public Seq<Dependency<?>> getDependencies() {
      return seq(List.of(new OneToOneDependency<>(rows.get())));
    }

    @Override
    public Partition[] getPartitions() {
      return rows.get().partitions();
    }

    @Override
    public scala.collection.Iterator<InternalRow> compute(Partition partition, TaskContext task) {
      return firstParent(Scala.rowTag()).iterator(partition, task);
    }
  }
}
