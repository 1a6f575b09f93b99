package dev.shardplan.algebra.type;

import com.google.common.collect.ForwardingList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An array that was made of a caller's list, which it remembers. SQL's items are longs and labels,
 * and whoever asks for a plain {@code List} expects the integers and constants that went in.
 */
final class CallersList extends ForwardingList<@Nullable Object> {
  private final List<@Nullable Object> items;
  private final List<?> original;

  CallersList(List<@Nullable Object> items, List<?> original) {
    this.items = items;
    this.original = original;
  }

  @Override
  protected List<@Nullable Object> delegate() {
    return items;
  }

  List<?> original() {
    return original;
  }
}
