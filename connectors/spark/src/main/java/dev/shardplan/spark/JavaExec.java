package dev.shardplan.spark;

import static dev.shardplan.spark.Scala.list;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.IndexedSeq;

/** A Spark operator whose rows come from Java code. They must be in Spark's packed form. */
final class JavaExec extends OwnExec {
  private static final long serialVersionUID = 1;
  private final transient Function<List<SparkPlan>, JavaRDD<InternalRow>> body;

  JavaExec(
      String name,
      List<Attribute> output,
      List<SparkPlan> inputs,
      Function<List<SparkPlan>, JavaRDD<InternalRow>> body) {
    super(name, output, inputs);
    this.body = body;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return body.apply(inputs).rdd();
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> others) {
    return new JavaExec(name, attributes, list(others), body);
  }
}
