package dev.shardplan.algebra;

import com.google.common.collect.ImmutableList;
import java.util.Collection;
import java.util.function.Function;
import java.util.function.Predicate;

/** List operations for the planner's short lists, where a stream's set-up outweighs its work. */
public final class Immutables {
  private Immutables() {}

  public static <A, B> ImmutableList<B> mapAll(
      Collection<? extends A> items, Function<? super A, ? extends B> mapper) {
    if (items.isEmpty()) {
      return ImmutableList.of();
    }
    ImmutableList.Builder<B> mapped = ImmutableList.builderWithExpectedSize(items.size());
    for (A item : items) {
      mapped.add(mapper.apply(item));
    }
    return mapped.build();
  }

  public static <A> ImmutableList<A> keepIf(
      Collection<? extends A> items, Predicate<? super A> test) {
    if (items.isEmpty()) {
      return ImmutableList.of();
    }
    ImmutableList.Builder<A> kept = ImmutableList.builder();
    for (A item : items) {
      if (test.test(item)) {
        kept.add(item);
      }
    }
    return kept.build();
  }

  public static <A> ImmutableList<A> concat(
      Collection<? extends A> first, Collection<? extends A> second) {
    if (second.isEmpty()) {
      return ImmutableList.copyOf(first);
    }
    return ImmutableList.<A>builderWithExpectedSize(first.size() + second.size())
        .addAll(first)
        .addAll(second)
        .build();
  }
}
