package dev.shardplan.spark;

import static dev.shardplan.algebra.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.Dependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkThrowable;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** One plan as trees of Spark's physical operators. It runs once. */
public final class SparkQuery {
  /** What a dataset gives a decimal whose scale varies from row to row. */
  private static final DataType ANY_DECIMAL = DecimalType.SYSTEM_DEFAULT();

  private final org.apache.spark.sql.classic.SparkSession session;
  private final List<LogicalPlan.Output> outputs;
  private final Stages stages;
  private final SparkPlan result;

  SparkQuery(
      org.apache.spark.sql.classic.SparkSession session,
      List<LogicalPlan.Output> outputs,
      Stages stages,
      Rows rows) {
    this.session = session;
    this.outputs = outputs;
    this.stages = stages;
    this.result = stages.finish(rows.narrow(mapAll(outputs, LogicalPlan.Output::column)).plan());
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
   */
  public List<List<@Nullable Object>> collect() {
    List<DataType> types = types();
    try {
      return mapAll(
          Arrays.asList(inSession(result::executeCollect)),
          row -> Arrays.asList(SparkValues.read(row, types)));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      throw explained(e);
    } finally {
      stages.release();
    }
  }

  private List<DataType> types() {
    return mapAll(list(result.output()), Attribute::dataType);
  }

  private <T> T inSession(Supplier<T> action) {
    return session.withActive(
        () ->
            SQLExecution.withSQLConfPropagated(
                session,
                () -> {
                  stages.run();
                  return action.get();
                }));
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
        "Spark failed: "
            + String.valueOf(Throwables.getRootCause(failure).getMessage())
                .lines()
                .findFirst()
                .orElse(""),
        failure);
  }

  Dataset<Row> dataset(org.apache.spark.sql.classic.SparkSession user) {
    List<NamedExpression> columns =
        Streams.zip(
                outputs.stream(),
                list(result.output()).stream(),
                (output, held) ->
                    Catalyst.named(output.name(), unboxed(held, output.column().type())))
            .toList();
    SparkPlan shown = session.withActive(() -> new ProjectExec(seq(columns), result));
    return user.internalCreateDataFrame(
        new Deferred(session.sparkContext(), Suppliers.memoize(() -> inSession(shown::execute))),
        shown.schema(),
        false);
  }

  private static org.apache.spark.sql.catalyst.expressions.Expression unboxed(
      org.apache.spark.sql.catalyst.expressions.Expression value, Type type) {
    if (!SparkValues.isBoxed(value.dataType())) {
      return value;
    }
    if (type.kind() == Type.Kind.DECIMAL) {
      return Catalyst.convert(value, ANY_DECIMAL);
    }
    return Catalyst.apply(
        row -> {
          Object held = SparkValues.read(row, 0, SparkValues.BOXED);
          if (held instanceof Interval interval) {
            return new CalendarInterval(interval.months(), interval.days(), interval.micros());
          }
          return held == null || held instanceof byte[]
              ? held
              : Values.toText(held).getBytes(StandardCharsets.UTF_8);
        },
        List.of(value),
        type.equals(Type.INTERVAL) ? DataTypes.CalendarIntervalType : DataTypes.BinaryType,
        true);
  }

  /** Spark runs a tree's broadcasts as soon as it is asked for the tree's rows, so ask late. */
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
