package dev.shardplan.algebra.internal;

import com.google.common.collect.ImmutableList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** List operations for the planner's short lists, where a stream's set-up outweighs its work. */
public final class Immutables {
  private Immutables() {}

  public static <A, B> ImmutableList<B> mapAll(
      Collection<? extends A> items, Function<? super A, ? extends B> mapper) {
    List<? extends A> list = indexed(items);
    int size = list.size();
    return switch (size) {
      case 0 -> ImmutableList.of();
      case 1 -> ImmutableList.of(mapper.apply(list.get(0)));
      case 2 -> ImmutableList.of(mapper.apply(list.get(0)), mapper.apply(list.get(1)));
      default -> {
        ImmutableList.Builder<B> mapped = ImmutableList.builderWithExpectedSize(size);
        for (int i = 0; i < size; i++) {
          mapped.add(mapper.apply(list.get(i)));
        }
        yield mapped.build();
      }
    };
  }

  public static <A> ImmutableList<A> keepIf(
      Collection<? extends A> items, Predicate<? super A> test) {
    List<? extends A> list = indexed(items);
    int size = list.size();
    int firstDropped = 0;
    while (firstDropped < size && test.test(list.get(firstDropped))) {
      firstDropped++;
    }
    if (firstDropped == size) {
      return ImmutableList.copyOf(items);
    }
    ImmutableList.Builder<A> kept = ImmutableList.builderWithExpectedSize(size - 1);
    for (int i = 0; i < size; i++) {
      if (i < firstDropped || (i > firstDropped && test.test(list.get(i)))) {
        kept.add(list.get(i));
      }
    }
    return kept.build();
  }

  /**
   * Every kind of collection comes through here, so each call on one is slow; this makes only one.
   */
  @SuppressWarnings("unchecked") // The array is only read, as the items that it was filled with.
  private static <A> List<A> indexed(Collection<A> items) {
    return (List<A>) Arrays.asList(items.toArray());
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
