package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;

import com.google.common.collect.ImmutableList;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.rdd.CoalescedRDD;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.UnionRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/** Makes one partition for each machine out of its inputs' partitions, and shuffles nothing. */
final class PlaceExec extends OwnExec {
  private static final long serialVersionUID = 1;

  /** Given how many partitions the inputs have in all, lists those that each machine reads. */
  private final transient IntFunction<List<List<Integer>>> assignment;

  PlaceExec(String name, List<SparkPlan> inputs, IntFunction<List<List<Integer>>> assignment) {
    // A column that is never NULL in the first input may be in another.
    super(
        name, mapAll(list(inputs.get(0).output()), column -> column.withNullability(true)), inputs);
    this.assignment = assignment;
  }

  /**
   * @param holders the machine of each partition of the inputs, in order
   */
  static PlaceExec onto(
      String name, List<String> machines, List<SparkPlan> inputs, List<String> holders) {
    return new PlaceExec(
        name,
        inputs,
        count ->
            mapAll(
                machines,
                machine ->
                    IntStream.range(0, count)
                        .filter(i -> holders.get(i).equals(machine))
                        .boxed()
                        .toList()));
  }

  // A scan's batches pass through, so that the operators above still read them in generated code.
  @Override
  public boolean supportsColumnar() {
    return inputs.size() == 1 && inputs.get(0).supportsColumnar();
  }

  @Override
  public Option<Seq<String>> vectorTypes() {
    return inputs.get(0).vectorTypes();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return place(mapAll(inputs, SparkPlan::execute), Scala.rowTag());
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return place(mapAll(inputs, SparkPlan::executeColumnar), ClassTag.apply(ColumnarBatch.class));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> others) {
    return new PlaceExec(name, list(others), assignment);
  }

  private <T> RDD<T> place(List<RDD<T>> parts, ClassTag<T> tag) {
    RDD<T> all = parts.size() == 1 ? parts.get(0) : new UnionRDD<>(sparkContext(), seq(parts), tag);
    List<List<Integer>> groups = assignment.apply(all.getNumPartitions());
    return new CoalescedRDD<>(
        all, groups.size(), Option.apply(new Groups(mapAll(groups, ImmutableList::copyOf))), tag);
  }

  private record Groups(ImmutableList<ImmutableList<Integer>> groups)
      implements PartitionCoalescer, Serializable {
    @Override
    public PartitionGroup[] coalesce(int count, RDD<?> parent) {
      return groups.stream()
          .map(
              members -> {
                // A temp's partition should be read where it is kept.
                Option<String> home =
                    members.isEmpty()
                        ? Option.empty()
                        : parent
                            .context()
                            .getPreferredLocs(parent, members.get(0))
                            .headOption()
                            .map(Object::toString);
                PartitionGroup group = new PartitionGroup(home);
                members.forEach(member -> group.partitions().addOne(parent.partitions()[member]));
                return group;
              })
          .toArray(PartitionGroup[]::new);
    }
  }
}
