package dev.shardplan.algebra.builder;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Frame;
import java.util.List;

/** The window of a window function. */
public record Over(List<Term> partition, List<Order> order, Frame frame) {
  public static Over partitionBy(Term... partition) {
    return new Over(ImmutableList.copyOf(partition), ImmutableList.of(), Frame.DEFAULT);
  }

  public Over orderBy(Order... keys) {
    return new Over(partition, ImmutableList.copyOf(keys), frame);
  }

  public Over within(Frame rows) {
    return new Over(partition, order, rows);
  }
}
