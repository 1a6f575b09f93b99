package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/** Turns the wanted keys of an index into conditions that a source can look up. */
final class KeyConditions {
  private static final int MOST_VALUES = 1000;

  /** A database plans each branch of an OR by itself. */
  private static final int MOST_COMPOSITES = 100;

  private final Operator.Scan scan;
  private final ClusterTable table;
  private final List<? extends Expression> parts;
  private final boolean tellsShard;

  /** A key has a value for each of the parts, which read the scan's columns. */
  KeyConditions(Operator.Scan scan, ClusterTable table, List<? extends Expression> parts) {
    this.scan = scan;
    this.table = table;
    this.parts = parts;
    this.tellsShard =
        table.source().isEmpty()
            && table.shardCount() > 1
            && Iterables.any(parts, part -> readsAny(part, scan, table.placement().columns()));
  }

  /** Whether an expression reads a column of a scan at one of these positions in its table. */
  static boolean readsAny(Expression expression, Operator.Scan scan, List<Integer> positions) {
    return Iterables.any(
        expression.columns(), column -> positions.contains(scan.positions().get(column)));
  }

  static boolean isTooLong(InList list) {
    return list.items().size() > MOST_VALUES;
  }

  /** Those of the shards that can hold rows with this key. */
  Collection<Integer> shardsOf(List<Literal> key, Collection<Integer> shards) {
    BitSet possible =
        tellsShard
            ? table.shardsRead(scan.positions(), Junction.and(equalTo(key), scan.filter()))
            : null;
    return possible == null ? shards : possible.stream().boxed().filter(shards::contains).toList();
  }

  /** Conditions of which just one holds for a row with one of these keys, which are distinct. */
  List<Expression> batches(Collection<List<Literal>> keys) {
    return parts.size() == 1
        ? mapAll(
            Lists.partition(List.copyOf(keys), MOST_VALUES),
            batch -> new InList(parts.get(0), mapAll(batch, key -> key.get(0))))
        : mapAll(
            Lists.partition(List.copyOf(keys), MOST_COMPOSITES),
            batch -> Junction.or(mapAll(batch, this::equalTo)));
  }

  private Expression equalTo(List<Literal> key) {
    List<Expression> equalities = new ArrayList<>();
    for (int i = 0; i < key.size(); i++) {
      equalities.add(Comparison.equal(parts.get(i), key.get(i)));
    }
    return Junction.and(equalities);
  }
}
