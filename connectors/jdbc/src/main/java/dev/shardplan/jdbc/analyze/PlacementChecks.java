package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks that each row is in the shard where a hash, range or list placement says it is. */
final class PlacementChecks {
  private static final int LONGEST_SHOWN = 80;

  private final StateDraft draft;
  private final BrokenPromises broken;

  PlacementChecks(StateDraft draft, BrokenPromises broken) {
    this.draft = draft;
    this.broken = broken;
  }

  private static Placement declared(TableParts parts) {
    return parts.table.unconfirmedPlacement().orElse(parts.table.placement());
  }

  /** One source for a whole table is split as it is read, and so cannot be at fault. */
  void check(List<TableParts> tables, Predicate<TableParts> isFresh) {
    List<TableParts> keyed =
        keepIf(
            tables,
            parts ->
                parts.areAll("file", "jdbc")
                    && parts.table.source().isEmpty()
                    && !declared(parts).columns().isEmpty());
    Map<TableParts, String> faults = new LinkedHashMap<>();
    for (TableParts parts : keepIf(keyed, isFresh)) {
      if (declared(parts).locatesRows()) {
        Misplaced misplaced = new Misplaced(parts.table, declared(parts));
        parts.forEachKey(declared(parts).columns(), misplaced);
        misplaced.fault().ifPresent(fault -> faults.put(parts, fault));
      } else {
        scattered(parts).ifPresent(fault -> faults.put(parts, fault));
      }
    }
    List<TableParts> foreign =
        keepIf(keyed, parts -> declared(parts).isForeign() && !faults.containsKey(parts));
    for (int i = 0; i < foreign.size(); i++) {
      TableParts one = foreign.get(i);
      for (TableParts other : foreign.subList(0, i)) {
        if (isFresh.test(one) || isFresh.test(other)) {
          apart(one, other).ifPresent(fault -> faults.putIfAbsent(one, fault));
        }
      }
    }
    for (TableParts parts : keyed) {
      if (faults.containsKey(parts)) {
        broken.placement(parts.table.name(), describe(parts) + faults.get(parts));
      } else if (isFresh.test(parts) && parts.table.unconfirmedPlacement().isPresent()) {
        ((ObjectNode) draft.table(parts.table.name()).get("placement")).put("confirmed", true);
      }
    }
  }

  private static String describe(TableParts parts) {
    Placement placement = declared(parts);
    return "the "
        + Names.of(placement.kind())
        + " placement on "
        + Findings.columns(parts.table, placement.columns())
        + " does not hold, with ";
  }

  /** Whatever another system's hash function is, it puts equal keys in one shard. */
  private static Optional<String> scattered(TableParts parts) {
    List<Integer> key = declared(parts).columns();
    try (KeyCopy keys = KeyCopy.of(parts, key)) {
      return keys.scattered()
          .map(
              found ->
                  Findings.count(found.count(), "key")
                      + " in more than one shard"
                      + Findings.example(parts.table, key, found.key()));
    }
  }

  /** And it puts them in the same shard of each table. */
  private static Optional<String> apart(TableParts one, TableParts other) {
    List<Integer> key = declared(one).columns();
    List<Integer> otherKey = declared(other).columns();
    Optional<List<Type>> types =
        KeyCopy.commonTypes(
            KeyCopy.typesOf(one.table, key), KeyCopy.typesOf(other.table, otherKey));
    if (types.isEmpty()
        || one.sources.size() != other.sources.size()
        || !Objects.equals(declared(one).function(), declared(other).function())) {
      return Optional.empty();
    }
    try (KeyCopy own = new KeyCopy(one, key, types.get());
        KeyCopy others = new KeyCopy(other, otherKey, types.get())) {
      return own.apartFrom(others)
          .map(
              found ->
                  Findings.count(found.count(), "key")
                      + " in another shard than in "
                      + other.table
                      + Findings.example(one.table, key, found.key()));
    }
  }

  /** Counts the rows that are in the wrong shard, and remembers the first. */
  private static final class Misplaced implements BiConsumer<Integer, List<@Nullable Object>> {
    private final ClusterTable table;
    private final Placement placement;
    private long rows;
    private String first = "";

    Misplaced(ClusterTable table, Placement placement) {
      this.table = table;
      this.placement = placement;
    }

    @Override
    public void accept(Integer shard, List<@Nullable Object> key) {
      boolean hasShard = placement.holds(key);
      int proper = placement.shardOf(key);
      if ((!hasShard || proper != shard) && rows++ == 0) {
        first =
            Findings.example(table, placement.columns(), text(key))
                + "; the first is in shard "
                + shard
                + (hasShard ? " and belongs in shard " + proper : " and belongs in none");
      }
    }

    private String text(List<@Nullable Object> key) {
      List<Type> types = KeyCopy.typesOf(table, placement.columns());
      return Ascii.truncate(
          IntStream.range(0, key.size())
              .mapToObj(
                  i -> Optional.ofNullable(key.get(i)).map(types.get(i)::toText).orElse("NULL"))
              .collect(Collectors.joining(", ")),
          LONGEST_SHOWN,
          "...");
    }

    Optional<String> fault() {
      return rows == 0
          ? Optional.empty()
          : Optional.of(Findings.count(rows, "misplaced row") + first);
    }
  }
}
