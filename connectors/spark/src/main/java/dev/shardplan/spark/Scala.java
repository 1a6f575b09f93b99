package dev.shardplan.spark;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Map;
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

  static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(entries));
  }

  static <T> List<T> list(scala.collection.Seq<T> items) {
    return ImmutableList.copyOf(CollectionConverters.asJava(items));
  }

  /** Spark's messages go on with whole plans. */
  static String firstLine(Throwable failure) {
    return String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
  }

  static ClassTag<InternalRow> rowTag() {
    return ClassTag.apply(InternalRow.class);
  }

  static JavaRDD<InternalRow> run(SparkPlan plan) {
    return JavaRDD.fromRDD(plan.execute(), rowTag());
  }
}
