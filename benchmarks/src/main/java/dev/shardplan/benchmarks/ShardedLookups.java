package dev.shardplan.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.math.Quantiles;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.benchmarks.ShardedApplication.Counters;
import dev.shardplan.benchmarks.ShardedApplication.Query;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.PreparedQuery;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;

/**
 * Runs an application's everyday queries on three PostgreSQL databases. Prints the server's counts
 * of scans, and the time of two prepared queries beside the same work through JDBC by hand.
 *
 * <p>Run it through {@code .ci/with-postgres}. Argument: the number of orders, a million by
 * default.
 */
public final class ShardedLookups {
  private static final int ROUNDS = 100;
  private static final int WARM_UP_ROUNDS = 100;
  private static final int CALLS = 200;

  /** One way to answer a query. */
  private interface Way {
    List<? extends List<?>> rows(List<Object> values) throws SQLException;
  }

  private final ShardedApplication application;
  private final Cluster cluster;
  private final List<Connection> shards = new ArrayList<>();
  private final Random random = new Random(1);

  private ShardedLookups(ShardedApplication application, Cluster cluster) {
    this.application = application;
    this.cluster = cluster;
  }

  public static void main(String[] arguments) throws IOException, SQLException {
    ShardedApplication application =
        ShardedApplication.load(
            ShardedApplication.server()
                .orElseThrow(() -> new IllegalStateException("run this through .ci/with-postgres")),
            arguments.length == 0 ? 1_000_000 : Integer.parseInt(arguments[0]));
    ShardedLookups benchmark =
        new ShardedLookups(
            application, ShardedApplication.placed(application.analyzed(Path.of("."))));
    benchmark.count();
    benchmark.time();
  }

  private List<List<Object>> draw(Query query, int calls) {
    return random.ints(calls, 0, application.accounts()).mapToObj(query.values()).toList();
  }

  private void count() throws SQLException {
    application.takeCounters();
    System.out.printf(
        "%-48s %12s %12s %12s%n",
        "100 runs, large tables", "seq. scans", "index scans", "rows read");
    for (Query query : ShardedApplication.QUERIES) {
      PreparedQuery prepared = ShardedApplication.prepare(query, cluster);
      draw(query, 100).forEach(values -> prepared.run(values.toArray()));
      Collection<Counters> counters = application.takeCounters().values();
      System.out.printf(
          "%-48s %12d %12d %12d%n",
          query.name(),
          counters.stream().mapToLong(Counters::sequentialScans).sum(),
          counters.stream().mapToLong(Counters::indexScans).sum(),
          counters.stream().mapToLong(Counters::rowsRead).sum());
    }
  }

  private void time() throws SQLException {
    try {
      for (int shard = 0; shard < ShardedApplication.SHARDS; shard++) {
        shards.add(application.connect(shard));
      }
      System.out.printf(
          "%n%-48s %12s %12s %12s%n",
          "median of " + ROUNDS + " rounds", "Shardplan", "by hand", "ratio");
      compare(ShardedApplication.BY_KEY, lookupByHand());
      compare(ShardedApplication.ACROSS_SHARDS, joinByHand());
    } finally {
      for (Connection shard : shards) {
        shard.close();
      }
    }
  }

  /** The two ways take turns, so that both meet the same load. */
  private void compare(Query query, Way byHand) throws SQLException {
    PreparedQuery prepared = ShardedApplication.prepare(query, cluster);
    Way planned = values -> prepared.run(values.toArray()).rows();
    for (List<Object> values : draw(query, 100)) {
      checkState(
          texts(planned.rows(values)).equals(texts(byHand.rows(values))),
          "the rows differ for %s",
          values);
    }
    List<Double> ours = new ArrayList<>();
    List<Double> theirs = new ArrayList<>();
    for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      ours.add(micros(planned, draw(query, CALLS)));
      theirs.add(micros(byHand, draw(query, CALLS)));
    }
    System.out.printf(
        Locale.ROOT,
        "%-48s %9.1f us %9.1f us %12.2f%n",
        query.name(),
        median(ours),
        median(theirs),
        median(ours) / median(theirs));
  }

  private static double median(List<Double> rounds) {
    return Quantiles.median().compute(rounds.subList(WARM_UP_ROUNDS, rounds.size()));
  }

  private static List<String> texts(List<? extends List<?>> rows) {
    return rows.stream()
        .map(
            row ->
                mapAll(row, value -> value instanceof String text ? text : Values.toText(value))
                    .toString())
        .sorted()
        .toList();
  }

  private static double micros(Way way, List<List<Object>> calls) throws SQLException {
    long start = System.nanoTime();
    for (List<Object> values : calls) {
      checkState(!way.rows(values).isEmpty());
    }
    return (System.nanoTime() - start) / 1e3 / calls.size();
  }

  private List<PreparedStatement> onEachShard(String sql) throws SQLException {
    List<PreparedStatement> statements = new ArrayList<>();
    for (Connection shard : shards) {
      statements.add(shard.prepareStatement(sql));
    }
    return statements;
  }

  private static ResultSet askHome(List<PreparedStatement> statements, List<Object> values)
      throws SQLException {
    PreparedStatement statement = statements.get(ShardedApplication.shardOf((UUID) values.get(0)));
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
    return statement.executeQuery();
  }

  private Way lookupByHand() throws SQLException {
    List<PreparedStatement> orders = onEachShard(ShardedApplication.BY_KEY.sql());
    return values -> {
      List<List<Object>> rows = new ArrayList<>();
      try (ResultSet found = askHome(orders, values)) {
        while (found.next()) {
          rows.add(
              List.of(
                  found.getObject(1),
                  found.getLong(2),
                  found.getString(3),
                  found.getBigDecimal(4),
                  found.getObject(5, OffsetDateTime.class).toInstant()));
        }
      }
      return rows;
    };
  }

  /** One statement for the gifts, and one for each shard that has a recipient. No transaction. */
  private Way joinByHand() throws SQLException {
    List<PreparedStatement> gifts =
        onEachShard("SELECT id, to_account FROM gifts WHERE account_id = ?");
    List<PreparedStatement> accounts =
        onEachShard("SELECT id, name FROM accounts WHERE id = ANY (?)");
    return values -> {
      ListMultimap<UUID, Long> byRecipient = ArrayListMultimap.create();
      try (ResultSet found = askHome(gifts, values)) {
        while (found.next()) {
          byRecipient.put((UUID) found.getObject(2), found.getLong(1));
        }
      }
      List<List<Object>> rows = new ArrayList<>();
      for (Map.Entry<Integer, Collection<UUID>> shard :
          Multimaps.index(byRecipient.keySet(), ShardedApplication::shardOf).asMap().entrySet()) {
        PreparedStatement statement = accounts.get(shard.getKey());
        statement.setObject(1, shard.getValue().toArray(new UUID[0]));
        try (ResultSet found = statement.executeQuery()) {
          while (found.next()) {
            for (Long gift : byRecipient.get((UUID) found.getObject(1))) {
              rows.add(List.of(gift, found.getString(2)));
            }
          }
        }
      }
      return rows;
    };
  }
}
