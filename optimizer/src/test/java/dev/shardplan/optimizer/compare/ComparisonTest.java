package dev.shardplan.optimizer.compare;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.optimizer.Warehouse.CLUSTER;
import static dev.shardplan.optimizer.Warehouse.JOIN;
import static dev.shardplan.optimizer.Warehouse.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.Warehouse;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.sql.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Differences, bottlenecks and loads, on a cluster whose figures can be worked out by hand. */
class ComparisonTest {
  private static final String TOTAL =
      "SELECT max(o.note), max(c.name) FROM orders o JOIN customers c ON o.customer = c.id";

  private static List<String> differences(Plan base, Plan other) {
    return mapAll(PlanDifferences.between(base, other), Decision::toString);
  }

  private static Plan plain(Cluster cluster, String sql, Hint hint) {
    return Optimizer.forCluster(cluster)
        .withoutPricedRewrites()
        .withHint(hint)
        .optimize(Sql.parse(sql, cluster));
  }

  @Test
  void aBroadcastIsToldWithTheBytesThatItSends() {
    Plan broadcast = plain(CLUSTER, TOTAL, Hint.broadcast("customers"));
    Plan shuffled = plain(CLUSTER, TOTAL, Hint.noBroadcast("customers"));

    // Three quarters of 20 GB of orders move, or three copies of 20 MB of customers.
    assertThat(differences(shuffled, broadcast))
        .containsExactly("leaves o in place: 15 GB less sent", "broadcasts c: 60 MB more sent");
    assertThat(differences(broadcast, shuffled))
        .containsExactly(
            "shuffles o on customer: 15 GB more sent", "leaves c in place: 60 MB less sent");
  }

  @Test
  void mirroredInputsAreNoDifference() {
    assertThat(
            differences(
                plan(CLUSTER, JOIN),
                plan(
                    CLUSTER,
                    "SELECT o.note, c.name FROM customers c JOIN orders o ON c.id = o.customer")))
        .isEmpty();
  }

  @Test
  void theJoinOrderComesFirst() {
    String sql =
        "SELECT max(o.note) FROM orders o, customers c, lands l WHERE o.customer = c.id AND c.land = l.id AND l.size = 1";

    assertThat(
            differences(
                    plain(CLUSTER, sql, Hint.joinOrder(List.of("o", "c", "l"))),
                    plain(CLUSTER, sql, Hint.joinOrder(List.of("l", "c", "o"))))
                .get(0))
        .startsWith("joins c with l before o: 1G fewer rows between joins");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SELECT c.name, count(*) FROM orders o JOIN customers c ON o.customer = c.id GROUP BY c.name | groups o before joining | joins o before grouping
      SELECT c.name, t.n FROM customers c JOIN (SELECT customer, count(DISTINCT note) AS n FROM orders GROUP BY customer) t ON t.customer = c.id WHERE c.land = 7 | reduces orders by the keys of c | does not reduce orders by the keys of c
      """)
  void aPricedRewriteIsToldBothWays(String sql, String with, String without) {
    Plan plain = plain(CLUSTER, sql, Hint.writtenOrder());

    assertThat(mapAll(PlanDifferences.between(plain, plan(CLUSTER, sql)), Decision::action))
        .contains(with);
    assertThat(mapAll(PlanDifferences.between(plan(CLUSTER, sql), plain), Decision::action))
        .contains(without);
  }

  @Test
  void aTempAndAnAlgorithmAreTold() {
    String sql =
        "WITH t AS (SELECT customer, max(note) AS n FROM orders GROUP BY customer) SELECT count(*) FROM t a JOIN t b ON a.n = b.n";
    Cluster merging = Warehouse.with("engine.joins", Json.array(List.of("merge"), Json::value));

    assertThat(differences(plan(Warehouse.with("engine.temps", false), sql), plan(CLUSTER, sql)))
        .contains("computes the groups of orders once, into a temp");
    assertThat(differences(plan(CLUSTER, JOIN), plan(merging, JOIN)))
        .anyMatch(text -> text.startsWith("joins (c, o) by merge: "));
  }

  @ParameterizedTest
  @CsvSource({
    "machines.us.disk.read, 10 MB/s, DISK, us-1..2",
    "engine.rates.hash-probe, 1 us, CPU, 'eu-1..2, us-1..2'",
    "machines.eu.network, 10 MB/s, NETWORK, eu-1..2",
    "links.eu-us.bandwidth, 10 MB/s, LINK, eu–us",
    "machines.*.disk.write, 1 MB/s, MEMORY, 'eu-1..2, us-1..2'"
  })
  void theBottleneckIsWhatWasSlowedDown(
      String setting, String value, Bottleneck.Resource resource, String place) {
    Cluster slowed = Warehouse.with(setting, value);
    Plan plan =
        plan(
            CLUSTER,
            "SELECT max(a.note), max(b.note) FROM orders a JOIN orders b ON a.id = b.id + 1");
    Bottleneck bottleneck = Bottleneck.of(Optimizer.forCluster(slowed).price(plan), slowed);

    assertThat(bottleneck.resource()).isEqualTo(resource);
    assertThat(bottleneck.place()).isEqualTo(place);
    assertThat(bottleneck.share()).isBetween(0.5, 1.0);
  }

  @Test
  void eachMachineHasItsShareOfTheLoad() {
    Cluster uneven = Warehouse.with("machines.us.disk.read", "500 MB/s");
    Plan plan = plain(uneven, TOTAL, Hint.broadcast("customers"));
    List<MachineLoad> loads = MachineLoad.of(plan, uneven);

    assertThat(loads.get(0).diskSeconds()).isCloseTo(5.005, within(1e-9));
    assertThat(loads.get(3).diskSeconds()).isCloseTo(10.01, within(1e-9));
    assertThat(loads.stream().mapToDouble(MachineLoad::sentBytes).sum())
        .isCloseTo(plan.estimate().networkBytes(), within(1e-3));
    assertThat(loads)
        .allSatisfy(
            load -> {
              assertThat(load.receivedBytes()).isCloseTo(15e6, within(1e3));
              assertThat(load.peakMemoryBytes()).isCloseTo(68e6, within(1e3));
              assertThat(load.seconds())
                  .isLessThanOrEqualTo(plan.estimate().seconds() * (1 + 1e-9));
            });
  }

  @Test
  void aSweepPlansEachClusterAnew() {
    Comparison sweep =
        Sweep.of(CLUSTER)
            .over("machines.eu.count", List.of(2, 6))
            .over("machines.us.count", List.of(2))
            .compare(cluster -> plan(cluster, TOTAL));

    assertThat(mapAll(sweep.entries(), Comparison.Entry::label))
        .containsExactly("eu.count=2, us.count=2", "eu.count=6, us.count=2");
    assertThat(sweep.settings()).containsExactly("machines.eu.count", "machines.us.count");
    assertThat(sweep.ratio(sweep.cheapest())).isCloseTo(0.5, within(0.02));
    assertThat(sweep.cheapest().changes()).isEmpty();
  }
}
