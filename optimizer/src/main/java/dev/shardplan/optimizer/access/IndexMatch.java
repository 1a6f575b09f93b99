package dev.shardplan.optimizer.access;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.cluster.TableIndex;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * How far a B-tree or a hash index narrows a scan: by the values of its first columns, and by
 * ranges of the one after those.
 *
 * @param served the conjuncts that the index answers
 * @param lookupKeys the columns whose values come from a join
 * @param ranges how many stretches of the index are read, for each key of the join
 */
record IndexMatch(List<Expression> served, List<Column> lookupKeys, double ranges) {
  private static final IndexMatch NONE = new IndexMatch(List.of(), List.of(), 1);

  /**
   * @param columns the index's, up to the first that the scan does not read
   * @param joined the columns that a join equates with values of its other input
   */
  static IndexMatch of(
      TableIndex index, List<Column> columns, KeyConditions conditions, Collection<Column> joined) {
    List<Expression> served = new ArrayList<>();
    List<Column> lookupKeys = new ArrayList<>();
    double ranges = 1;
    int used = 0;
    for (; used < columns.size(); used++) {
      Column column = columns.get(used);
      KeyConditions.Fixed fixed = conditions.fixing(column);
      if (joined.contains(column) && (fixed == null || fixed.values() > 1)) {
        lookupKeys.add(column);
      } else if (fixed != null) {
        served.add(fixed.conjunct());
        ranges *= fixed.values();
      } else {
        break;
      }
    }
    if (index.method().equals(TableIndex.HASH) && used < index.columns().size()) {
      return NONE;
    }
    if (used < columns.size()) {
      served.addAll(conditions.bounding(columns.get(used), ImmutableSet.copyOf(columns)));
    }
    return new IndexMatch(served, lookupKeys, ranges);
  }
}
