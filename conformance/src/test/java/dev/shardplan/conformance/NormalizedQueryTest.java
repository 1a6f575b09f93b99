package dev.shardplan.conformance;

import static dev.shardplan.conformance.Shop.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.NormalizedQuery;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.sql.Sql;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A query is bound and normalized once, and planned under any statistics and placement. */
class NormalizedQueryTest {
  private static final String SQL =
      "SELECT name, sum(total) FROM orders JOIN customers c ON c.id = customer WHERE country IN (SELECT code FROM countries WHERE title < 'D') GROUP BY name";

  private static Cluster changed(String from, String to) {
    assertThat(Shop.JSON).contains(from);
    return Cluster.parse(Shop.JSON.replace(from, to));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1e9|1e4",
        "\"count\": 4|\"count\": 9",
        "\"type\": \"hash\", \"columns\": [\"id\"]|\"type\": \"replicated\""
      })
  void anotherClusterPlansItAsItsOwnWithoutNormalizingAgain(String from, String to) {
    AtomicInteger runs = new AtomicInteger();
    Rule counting =
        Rule.normalizing(
                "count",
                (node, context) -> {
                  runs.incrementAndGet();
                  return node;
                })
            .atRoot();
    Optimizer today = Optimizer.forCluster(CLUSTER).withRule(counting);
    NormalizedQuery query = today.normalize(Sql.parse(SQL, CLUSTER));
    Cluster other = changed(from, to);

    assertThat(PlanText.of(Optimizer.forCluster(other).withRule(counting).optimize(query)))
        .isEqualTo(PlanText.of(Optimizer.forCluster(other).optimize(Sql.parse(SQL, other))))
        .isNotEqualTo(PlanText.of(today.optimize(query)));
    assertThat(runs).hasValue(1);
  }

  @Test
  void aClusterThatPromisesOtherKeysIsRefused() {
    // The key of the countries lets the rules drop that table, so no scan of it is left to check.
    String sql = "SELECT name FROM customers LEFT JOIN countries ON code = country";
    NormalizedQuery query = Optimizer.forCluster(CLUSTER).normalize(Sql.parse(sql, CLUSTER));
    assertThatThrownBy(
            () -> Optimizer.forCluster(changed("\"primaryKey\": [\"code\"], ", "")).optimize(query))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContainingAll("countries", "build the query again");
  }
}
