package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * A layout with the columns that are its key.
 *
 * @param keys for each part of a keyed layout's key, the columns that all hold it
 */
public record Distribution(Layout layout, ImmutableList<ImmutableSet<Column>> keys) {
  /** The layout, with no key known. */
  public static Distribution of(Layout layout) {
    return new Distribution(layout.unkeyed(), ImmutableList.of());
  }

  /** The layout on these keys, or with none if a part of the key has no column. */
  public static Distribution of(Layout layout, List<ImmutableSet<Column>> keys) {
    boolean isKnown =
        layout.isKeyed() && !keys.isEmpty() && !keys.contains(ImmutableSet.<Column>of());
    return isKnown ? new Distribution(layout, ImmutableList.copyOf(keys)) : of(layout);
  }

  /** Whether rows that agree on the columns are sure to be on one machine. */
  public boolean keepsTogether(Collection<Column> columns) {
    return layout.isSingle()
        || (layout.isKeyed() && keepIf(keys, key -> Collections.disjoint(key, columns)).isEmpty());
  }

  /** This distribution as seen through some output columns, each of which shows a source column. */
  public Distribution through(List<Column> outputs, List<? extends Expression> sources) {
    return keys.isEmpty()
        ? this
        : of(
            layout,
            mapAll(
                keys,
                key -> {
                  ImmutableSet.Builder<Column> shown = ImmutableSet.builder();
                  for (int i = 0; i < outputs.size(); i++) {
                    if (key.contains(sources.get(i))) {
                      shown.add(outputs.get(i));
                    }
                  }
                  return shown.build();
                }));
  }

  /** This distribution when only some columns are left. */
  public Distribution among(List<Column> columns) {
    for (int i = 0; i < keys.size(); i++) {
      if (!columns.containsAll(keys.get(i))) {
        return through(columns, columns);
      }
    }
    return this;
  }
}
