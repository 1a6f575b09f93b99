package dev.shardplan.optimizer.access;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.SortKey;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The order of a B-tree, read forwards or backwards, as a scan with a filter sees it. A column that
 * has one value is in any order.
 *
 * @param columns the index's, up to the first that the scan does not read
 */
record IndexOrder(List<Column> columns, KeyConditions conditions, Predicate<Column> isNeverNull) {
  /** Grouped columns in the sequence that suits the index, and then the keys. */
  ImmutableList<SortKey> completing(Set<Column> grouped, List<SortKey> then) {
    boolean isBackwards =
        then.stream()
            .filter(key -> !conditions.hasOneValue(key.column()))
            .findFirst()
            .map(SortKey::descending)
            .orElse(false);
    return concat(
        mapAll(
            ImmutableSet.copyOf(concat(keepIf(columns, grouped::contains), grouped)),
            column -> new SortKey(column, isBackwards, isBackwards)),
        then);
  }

  /** The index's columns by which its rows follow the first keys of an order. */
  List<Column> given(List<SortKey> order) {
    List<Column> varying = keepIf(columns, column -> !conditions.hasOneValue(column));
    List<SortKey> keys = varying(order);
    int count = 0;
    while (count < Math.min(keys.size(), varying.size())
        && follows(keys.get(count), varying.get(count), keys.get(0).descending())) {
      count++;
    }
    return varying.subList(0, count);
  }

  List<SortKey> varying(List<SortKey> order) {
    return keepIf(order, key -> !conditions.hasOneValue(key.column()));
  }

  /** An index has its NULLs last. */
  private boolean follows(SortKey key, Column column, boolean isBackwards) {
    return key.column() == column
        && key.descending() == isBackwards
        && (key.nullsFirst() == isBackwards || isNeverNull.test(column));
  }
}
