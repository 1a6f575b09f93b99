package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.SortKey;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A tree of Spark's operators, with one partition for each machine.
 *
 * @param columns our column for each of the tree's outputs
 */
record Rows(SparkPlan plan, List<Column> columns) {
  /** Rows that Java code makes from those of the inputs. */
  static Rows computed(
      String name,
      List<Column> columns,
      List<DataType> types,
      List<SparkPlan> inputs,
      Function<List<SparkPlan>, JavaRDD<InternalRow>> body) {
    List<Attribute> output =
        Streams.zip(
                columns.stream(),
                types.stream(),
                (column, type) -> Catalyst.attribute(column.name(), type))
            .toList();
    return new Rows(new JavaExec(name, output, inputs, body), columns);
  }

  /** Rows that the driver has: for each machine, a list of them. */
  static Rows given(
      String name,
      List<Column> columns,
      SparkContext spark,
      Supplier<List<List<List<@Nullable Object>>>> rows) {
    List<Codec> codecs = mapAll(columns, column -> Codec.of(column.type()));
    return computed(
        name,
        columns,
        mapAll(codecs, Codec::held),
        List.of(),
        none -> {
          List<List<InternalRow>> partitions =
              mapAll(
                  rows.get(),
                  own ->
                      Lists.newArrayList(
                          Iterators.transform(
                              Codec.write(own.iterator(), codecs), InternalRow::copy)));
          return JavaSparkContext.fromSparkContext(spark)
              .parallelize(partitions, partitions.size())
              .flatMap(List::iterator);
        });
  }

  org.apache.spark.sql.catalyst.expressions.Expression get(Column column) {
    int position = columns.indexOf(column);
    if (position < 0) {
      throw new InvalidPlanException(
          "an operator needs the column " + column + ", but has only " + columns);
    }
    return plan.output().apply(position);
  }

  List<DataType> types() {
    return mapAll(list(plan.output()), Attribute::dataType);
  }

  List<Codec> codecs() {
    return mapAll(columns, column -> Codec.of(column.type(), get(column).dataType()));
  }

  /** Whether Spark can sort by these columns. */
  boolean orderAlike(List<Column> keys) {
    return keys.stream().allMatch(key -> SparkTypes.ordersAlike(key.type(), get(key).dataType()));
  }

  /** Whether Spark can group by these columns. */
  boolean equateAlike(List<Column> keys) {
    return keys.stream().allMatch(key -> SparkTypes.equatesAlike(key.type(), get(key).dataType()));
  }

  Rows with(SparkPlan sameColumns) {
    return new Rows(sameColumns, columns);
  }

  Rows project(
      List<Column> outputs, List<org.apache.spark.sql.catalyst.expressions.Expression> values) {
    return new Rows(
        new ProjectExec(
            seq(
                Streams.zip(
                        outputs.stream(),
                        values.stream(),
                        (column, value) -> Catalyst.named(column.name(), value))
                    .toList()),
            plan),
        outputs);
  }

  Rows narrow(List<Column> wanted) {
    return wanted.equals(columns) ? this : project(wanted, mapAll(wanted, this::get));
  }

  Rows filter(org.apache.spark.sql.catalyst.expressions.Expression condition) {
    return with(new FilterExec(condition, plan));
  }

  Rows sort(List<SortOrder> order) {
    return order.isEmpty() ? this : with(new SortExec(seq(order), false, plan, 0));
  }

  /** Sorts so that equal keys come together. */
  Rows cluster(List<org.apache.spark.sql.catalyst.expressions.Expression> keys) {
    return sort(mapAll(keys, key -> Catalyst.order(key, false, true)));
  }

  List<SortOrder> order(List<SortKey> keys) {
    return mapAll(
        keys, key -> Catalyst.order(get(key.column()), key.descending(), key.nullsFirst()));
  }

  Rows mapPartitions(String name, FlatMapFunction<Iterator<InternalRow>, InternalRow> body) {
    return computed(
        name,
        columns,
        types(),
        List.of(plan),
        inputs -> Scala.run(inputs.get(0)).mapPartitions(body));
  }
}
