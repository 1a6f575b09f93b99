package dev.shardplan.benchmarks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.Profile;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.ToLongFunction;

/**
 * Runs one query of each kind that can be a cliff on generated rows: once as it is planned with no
 * priced rule and no extra, and once as it is planned by default. It counts the rows that operators
 * give, with the pairs of each nested loop, and the bytes that are sent.
 */
public final class CliffGains {
  /** Slow, so that these small tables are planned as large ones would be. */
  private static final String MACHINE =
      "{'name': 'm', 'count': 8, 'cores': 1, 'network': '10 Mbit/s', 'disk': {'read': '100 MB/s', 'write': '100 MB/s'}}";

  private static final ImmutableMap<String, String> QUERIES =
      ImmutableMap.<String, String>builder()
          .put(
              "OR in EXISTS",
              "SELECT count(*) FROM users u WHERE kind = 1 AND EXISTS (SELECT 1 FROM orders o WHERE u.id IN (o.ref, o.alt))")
          .put(
              "OR in a left join",
              "SELECT count(u.kind) FROM orders o LEFT JOIN users u ON u.id IN (o.ref, o.alt) AND u.kind = 1")
          .put(
              "band join",
              "SELECT count(*) FROM orders o JOIN users u ON o.ref BETWEEN u.id - 1 AND u.id + 1 WHERE u.kind = 1")
          .put(
              "ALL",
              "SELECT count(*) FROM users WHERE amount > ALL (SELECT kind FROM orders WHERE amount < 50)")
          .put(
              "NOT IN",
              "SELECT count(*) FROM events WHERE id NOT IN (SELECT nullif(id, 0) FROM orders)")
          .put(
              "top of each group",
              "SELECT DISTINCT ON (kind) kind, note FROM orders ORDER BY kind, amount")
          .put(
              "top through a join",
              "SELECT o.note, u.note FROM orders o LEFT JOIN users u ON u.id = o.alt ORDER BY o.amount LIMIT 10")
          .put("deep offset", "SELECT * FROM orders ORDER BY amount, id LIMIT 20 OFFSET 50000")
          .put("maximum of a range key", "SELECT max(day) FROM events")
          .put("two DISTINCTs", "SELECT count(DISTINCT amount), count(DISTINCT day) FROM orders")
          .put(
              "window over all",
              "SELECT max(amount * 1.0 / s) FROM (SELECT amount, sum(amount) OVER () s FROM orders) t")
          .put(
              "windows on one sort",
              "SELECT max(n + m) FROM (SELECT rank() OVER (PARTITION BY ref ORDER BY day) n, rank() OVER (PARTITION BY ref ORDER BY day, amount) m FROM orders) t")
          .put(
              "running total",
              "SELECT max(s) FROM (SELECT sum(amount) OVER (ORDER BY day, id) s FROM orders) t")
          .put(
              "NULL keys of a full join",
              "SELECT max(o.note), max(u.note) FROM orders o FULL JOIN users u ON o.alt = u.id")
          .put(
              "pruning by a cast",
              "SELECT count(*) FROM events WHERE date_trunc('month', day::timestamp) = '2024-03-01'")
          .put("correlation", "SELECT corr(amount, kind) FROM orders")
          .buildOrThrow();

  private CliffGains() {}

  public static void main(String[] arguments) {
    Optimizer before =
        Optimizer.forCluster(EverydayTables.of(12_000, MACHINE, "{'extras': []}"))
            .withoutPricedRewrites();
    Optimizer after = Optimizer.forCluster(EverydayTables.of(12_000, MACHINE, "'generic'"));
    System.out.printf(
        "%-26s %-8s %13s %12s %12s %12s%n",
        "query", "plan", "rows", "bytes", "predicted", "to one");
    QUERIES.forEach(
        (name, sql) -> {
          measure(name, "plain", sql, before);
          measure(name, "default", sql, after);
        });
  }

  private static void measure(String name, String kind, String sql, Optimizer optimizer) {
    Plan plan = optimizer.optimize(Sql.parse(sql, optimizer.cluster()));
    Profile profile = EmbeddedExecutor.forCluster(optimizer.cluster()).run(plan).profile();
    ToLongFunction<PhysicalNode> given =
        node -> profile.of(node).map(Profile.Counts::rows).orElse(0L);
    long rows = 0;
    for (PhysicalNode node : plan.nodes()) {
      boolean triesPairs =
          node.operator() instanceof Operator.Join join
              && join.algorithm() == Operator.JoinAlgorithm.NESTED_LOOP;
      rows +=
          triesPairs
              ? given.applyAsLong(node.input()) * given.applyAsLong(node.inputs().get(1))
              : given.applyAsLong(node);
    }
    long toOne =
        profile.links().stream()
            .collect(groupingBy(Profile.Traffic::to, summingLong(Profile.Traffic::bytes)))
            .values()
            .stream()
            .max(Comparator.naturalOrder())
            .orElse(0L);
    System.out.printf(
        Locale.ROOT,
        "%-26s %-8s %,13d %,12d %,12.0f %,12d%n",
        name,
        kind,
        rows,
        profile.networkBytes(),
        plan.estimate().networkBytes(),
        toOne);
  }
}
