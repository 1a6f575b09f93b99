package dev.shardplan.embedded;

import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.physical.LimitOperator;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the first rows of each group. A group holds about twice the rows that it keeps. */
final class GroupLimiting {
  private final LimitOperator.GroupLimit limit;
  private final Comparator<@Nullable Object[]> order;
  private final UnaryOperator<@Nullable Object[]> keyOf;

  private final class Group {
    final List<@Nullable Object[]> rows = new ArrayList<>();
    long room = limit.limit();

    void add(@Nullable Object[] row) {
      rows.add(row);
      if (rows.size() / 2 > room) {
        trim();
        room = Math.max(room, rows.size());
      }
    }

    void trim() {
      rows.sort(order);
      int kept = 0;
      for (long rank = 1; kept < rows.size(); kept++) {
        if (kept > 0
            && (limit.ranking() == GroupLimit.Ranking.ROW_NUMBER
                || order.compare(rows.get(kept - 1), rows.get(kept)) != 0)) {
          rank = limit.ranking() == GroupLimit.Ranking.DENSE_RANK ? rank + 1 : kept + 1;
        }
        if (rank > limit.limit()) {
          break;
        }
      }
      rows.subList(kept, rows.size()).clear();
    }
  }

  GroupLimiting(LimitOperator.GroupLimit limit, Layout input) {
    this.limit = limit;
    this.order = input.order(limit.order());
    this.keyOf = input.copying(limit.partition());
  }

  Stream<Row> rows(Stream<Row> input) {
    PerMachine<Map<Object, Group>> groups = new PerMachine<>(LinkedHashMap::new);
    RowStreams.drain(
        input,
        row ->
            groups
                .on(row.machine())
                .computeIfAbsent(HashKey.of(keyOf.apply(row.values())), unused -> new Group())
                .add(row.values()));
    return groups.finish(
        (machine, own) -> {
          own.values().forEach(Group::trim);
          return own.values().stream()
              .flatMap(group -> group.rows.stream())
              .map(values -> new Row(machine, values));
        });
  }
}
