package dev.shardplan.benchmarks;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Four tables with the same columns, at any size, with true statistics and with rows that are made
 * as they are read. {@code ref} and {@code alt} name users, and {@code alt} is often NULL.
 */
final class EverydayTables implements TableFactory {
  static final List<String> NAMES = List.of("events", "orders", "users", "regions");

  private static final LocalDate FIRST_DAY = LocalDate.of(2024, 1, 1);
  private static final int DAYS = 640;
  private static final int RANGE_SHARDS = 32;
  private static final int KINDS = 20;
  private static final int AMOUNTS = 1_000;
  private static final double NULL_FRACTION = 0.6;

  private EverydayTables() {}

  /** The machine is a JSON object that stands for all eight. */
  static Cluster of(long users, String machine, String engine) {
    List<Long> sizes = List.of(20 * users, 10 * users, users, 100L);
    String days =
        IntStream.range(1, RANGE_SHARDS)
            .mapToObj(shard -> "'" + FIRST_DAY.plusDays((long) shard * DAYS / RANGE_SHARDS) + "'")
            .collect(joining(", "));
    List<String> placements =
        List.of(
            "'type': 'range', 'columns': ['day'], 'bounds': [" + days + "]",
            "'type': 'hash', 'columns': ['id']",
            "'type': 'hash', 'columns': ['id']",
            "'type': 'replicated'");
    String tables =
        IntStream.range(0, NAMES.size())
            .mapToObj(i -> table(NAMES.get(i), sizes.get(i), users, placements.get(i)))
            .collect(joining(", "));
    return Cluster.parse(
        "{'machines': [%s], 'engine': %s, 'tables': [%s]}"
            .formatted(machine, engine, tables)
            .replace('\'', '"'),
        Adapters.builtIn().with(new EverydayTables()));
  }

  private static String table(String name, long rows, long users, String placement) {
    return String.format(
        Locale.ROOT,
"""
{'name': '%1$s', 'rows': %2$d, 'primaryKey': ['id'], 'placement': {%4$s},
 'source': {'type': 'everyday', 'rows': %2$d, 'users': %3$d},
 'foreignKeys': [{'columns': ['ref'], 'references': {'table': 'users'}}],
 'columns': [
  {'name': 'id', 'type': 'bigint', 'min': 1, 'max': %2$d},
  {'name': 'ref', 'type': 'bigint', 'nullable': false, 'distinct': %5$d, 'min': 1, 'max': %3$d},
  {'name': 'alt', 'type': 'bigint', 'nullFraction': %6$s, 'distinct': %5$d, 'min': 1, 'max': %3$d},
  {'name': 'kind', 'type': 'integer', 'nullable': false, 'distinct': %7$d, 'min': 1, 'max': %7$d},
  {'name': 'amount', 'type': 'integer', 'nullable': false, 'distinct': %8$d, 'min': 1, 'max': %8$d},
  {'name': 'day', 'type': 'date', 'nullable': false, 'distinct': %9$d, 'min': '%10$s', 'max': '%11$s'},
  {'name': 'note', 'type': 'text', 'nullable': false, 'distinct': %2$d, 'avgWidth': 80}]}""",
        name,
        rows,
        users,
        placement,
        Math.min(rows, users),
        NULL_FRACTION,
        KINDS,
        AMOUNTS,
        DAYS,
        FIRST_DAY,
        FIRST_DAY.plusDays(DAYS - 1));
  }

  @Override
  public String type() {
    return "everyday";
  }

  @Override
  public ScannableTable create(SourceDefinition source) {
    long rows = source.json().get("rows").count();
    long users = source.json().get("users").count();
    return () -> {
      SplittableRandom random = new SplittableRandom(rows);
      return LongStream.rangeClosed(1, rows)
          .mapToObj(
              id ->
                  new @Nullable Object[] {
                    id,
                    1 + random.nextLong(users),
                    random.nextDouble() < NULL_FRACTION
                        ? null
                        : (Object) (1 + random.nextLong(users)),
                    1 + random.nextLong(KINDS),
                    1 + random.nextLong(AMOUNTS),
                    FIRST_DAY.plusDays(random.nextInt(DAYS)),
                    Strings.padStart(Long.toString(id), 80, '.')
                  });
    };
  }
}
