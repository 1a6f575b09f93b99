package dev.shardplan.spark;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** What Java needs to call Spark's Scala classes. */
final class Scala {
  private Scala() {}

  static <T> Seq<T> seq(List<? extends T> items) {
    return CollectionConverters.asScala(ImmutableList.<T>copyOf(items)).toList();
  }

  static <T> List<T> list(scala.collection.Seq<T> items) {
    return ImmutableList.copyOf(CollectionConverters.asJava(items));
  }

  static ClassTag<InternalRow> rowTag() {
    return ClassTag.apply(InternalRow.class);
  }

  static JavaRDD<InternalRow> run(SparkPlan plan) {
    return JavaRDD.fromRDD(plan.execute(), rowTag());
  }
}
