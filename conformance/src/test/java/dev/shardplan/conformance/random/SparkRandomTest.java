package dev.shardplan.conformance.random;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.conformance.OnSpark;
import dev.shardplan.conformance.Rows;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Random plans on random clusters give the same rows on Spark as on the embedded executor. */
class SparkRandomTest {
  private static final int BATCHES = Integer.getInteger("shardplan.spark.batches", 2);

  @Test
  void sparkAgreesWithTheEmbeddedExecutor() {
    List<String> failures = new ArrayList<>();
    try (OnSpark spark = new OnSpark("local[2]")) {
      for (int seed = 0; seed < BATCHES; seed++) {
        for (Trial trial : Trial.batch(seed).trials()) {
          Plan plan = trial.optimizer().optimize(trial.query().get());
          if (plan.fragments().stream()
              .anyMatch(
                  fragment ->
                      fragment.root().operator() instanceof Operator.Send send
                          && (send.heavy() != null || send.table() != null))) {
            continue;
          }
          List<List<Object>> expected = trial.run(plan);
          try {
            List<List<Object>> actual = spark.executorFor(trial.cluster()).apply(plan);
            assertThat(trial.agree(expected, actual))
                .as(() -> Rows.difference(expected, actual))
                .isTrue();
          } catch (AssertionError | RuntimeException e) {
            failures.add("seed %d: %s%n%s".formatted(seed, trial.sql(), e));
          }
        }
      }
      assertThat(spark.seen().size()).isGreaterThan(20 * BATCHES);
    }
    assertThat(failures).isEmpty();
  }
}
