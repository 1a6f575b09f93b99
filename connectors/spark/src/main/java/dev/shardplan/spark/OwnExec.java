package dev.shardplan.spark;

import static dev.shardplan.spark.Scala.seq;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** What a Spark operator needs that a Scala case class would be given. Equal only to itself. */
abstract class OwnExec extends SparkPlan {
  private static final long serialVersionUID = 1;
  final String name;
  final ImmutableList<Attribute> attributes;
  final ImmutableList<SparkPlan> inputs;

  OwnExec(String name, List<Attribute> attributes, List<SparkPlan> inputs) {
    this.name = name;
    this.attributes = ImmutableList.copyOf(attributes);
    this.inputs = ImmutableList.copyOf(inputs);
  }

  @Override
  public String nodeName() {
    return name;
  }

  @Override
  public Seq<Attribute> output() {
    return seq(attributes);
  }

  @Override
  public Seq<SparkPlan> children() {
    return seq(inputs);
  }

  @Override
  public int productArity() {
    return 0;
  }

  @Override
  public Object productElement(int index) {
    throw new IndexOutOfBoundsException(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other == this;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this;
  }
}
