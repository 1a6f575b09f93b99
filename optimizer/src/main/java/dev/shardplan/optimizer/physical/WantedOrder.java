package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.physical.Operator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An order that an operator could use.
 *
 * @param grouped columns that must come first, in any sequence and direction
 * @param then what must follow them
 */
public record WantedOrder(Set<Column> grouped, List<SortKey> then) {
  public WantedOrder {
    Set<Column> seen = new HashSet<>(grouped);
    then = keepIf(then, key -> seen.add(key.column()));
  }

  public static WantedOrder exactly(List<SortKey> order) {
    return new WantedOrder(Set.of(), order);
  }

  /** What a window or a grouping needs to do without its own sort or hash table. */
  public static WantedOrder by(Operator operator) {
    return operator instanceof Operator.Window window
        ? new WantedOrder(ImmutableSet.copyOf(window.partition()), window.order())
        : new WantedOrder(ImmutableSet.copyOf(((Operator.Aggregate) operator).keys()), List.of());
  }

  int size() {
    return grouped.size() + then.size();
  }

  List<Column> columns() {
    return concat(grouped, SortKey.columnsOf(then));
  }

  boolean isMetBy(List<SortKey> order) {
    return order.size() >= size()
        && grouped.equals(Set.copyOf(SortKey.columnsOf(order.subList(0, grouped.size()))))
        && order.subList(grouped.size(), size()).equals(then);
  }

  /** The shortest order that meets both, or null if none does. */
  @Nullable ImmutableList<SortKey> with(WantedOrder other) {
    List<SortKey> order = new ArrayList<>();
    for (int place = 0; place < Math.max(size(), other.size()); place++) {
      SortKey next = fixedAt(place) != null ? fixedAt(place) : other.fixedAt(place);
      if (next == null) {
        Set<Column> open =
            place >= size()
                ? other.grouped
                : place >= other.size() ? grouped : Sets.intersection(grouped, other.grouped);
        Column column =
            Iterables.find(open, candidate -> !SortKey.columnsOf(order).contains(candidate), null);
        if (column == null) {
          return null;
        }
        next = new SortKey(column, false, false);
      }
      order.add(next);
    }
    return isMetBy(order) && other.isMetBy(order) ? ImmutableList.copyOf(order) : null;
  }

  private @Nullable SortKey fixedAt(int place) {
    return place >= grouped.size() && place < size() ? then.get(place - grouped.size()) : null;
  }
}
