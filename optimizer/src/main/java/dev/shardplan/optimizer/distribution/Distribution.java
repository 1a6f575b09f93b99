package dev.shardplan.optimizer.distribution;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A partitioning with the columns that are its key.
 *
 * @param keys for each part of a keyed partitioning's key, the columns that all hold it
 */
public record Distribution(Partitioning partitioning, ImmutableList<ImmutableSet<Column>> keys) {
  /** For more keys than this, the columns are indexed. */
  private static final int MOST_KEYS_SEARCHED = 16;

  /** The partitioning, with no key known. */
  public static Distribution of(Partitioning partitioning) {
    return new Distribution(partitioning.unkeyed(), ImmutableList.of());
  }

  /** The partitioning on these keys, or with none if a part of the key has no column. */
  public static Distribution of(Partitioning partitioning, List<ImmutableSet<Column>> keys) {
    boolean isKnown =
        partitioning.isKeyed() && !keys.isEmpty() && !keys.contains(ImmutableSet.<Column>of());
    return isKnown ? new Distribution(partitioning, ImmutableList.copyOf(keys)) : of(partitioning);
  }

  /** Whether rows that agree on the columns are sure to be on one machine. */
  public boolean keepsTogether(Collection<Column> columns) {
    return partitioning.isSingle()
        || (partitioning.isKeyed()
            && keepIf(keys, key -> Collections.disjoint(key, columns)).isEmpty());
  }

  /** Whether its key is these columns, in this order. */
  public boolean hasKey(List<Column> columns) {
    return keys.size() == columns.size()
        && IntStream.range(0, keys.size())
            .allMatch(part -> keys.get(part).contains(columns.get(part)));
  }

  /** This distribution as seen through some output columns, each of which shows a source column. */
  public Distribution through(List<Column> outputs, List<? extends Expression> sources) {
    if (keys.size() > MOST_KEYS_SEARCHED) {
      ListMultimap<Expression, Column> shown = ArrayListMultimap.create();
      Streams.forEachPair(sources.stream(), outputs.stream(), shown::put);
      return of(
          partitioning,
          mapAll(
              keys,
              key ->
                  key.stream()
                      .flatMap(source -> shown.get(source).stream())
                      .collect(toImmutableSet())));
    }
    return keys.isEmpty()
        ? this
        : of(
            partitioning,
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

  /** That of the inner join of these rows with others that lie beside them. */
  public Distribution beside(Distribution other) {
    if (partitioning != other.partitioning || keys.size() != other.keys.size()) {
      return keys.isEmpty() && !other.keys.isEmpty() ? other : this;
    }
    List<ImmutableSet<Column>> both = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      both.add(Sets.union(keys.get(i), other.keys.get(i)).immutableCopy());
    }
    return of(partitioning, both);
  }

  /** This distribution when only some columns are left. */
  public Distribution among(List<Column> columns) {
    Collection<Column> left =
        keys.size() > MOST_KEYS_SEARCHED ? ImmutableSet.copyOf(columns) : columns;
    for (int i = 0; i < keys.size(); i++) {
      if (!left.containsAll(keys.get(i))) {
        return through(columns, columns);
      }
    }
    return this;
  }
}
