package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Frame;
import java.util.Arrays;
import java.util.List;

/** The window of a window function. */
public record Over(List<Term> partition, List<Order> order, Frame frame) {
  public static Over partitionBy(Operand... partition) {
    return new Over(
        mapAll(Arrays.asList(partition), Operand::term), ImmutableList.of(), Frame.DEFAULT);
  }

  public Over orderBy(Order... keys) {
    return new Over(partition, ImmutableList.copyOf(keys), frame);
  }

  public Over within(Frame rows) {
    return new Over(partition, order, rows);
  }
}
