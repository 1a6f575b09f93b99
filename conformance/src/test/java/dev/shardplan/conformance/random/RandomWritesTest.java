package dev.shardplan.conformance.random;

import static dev.shardplan.conformance.random.WriteTrial.Verdict.CHANGED;
import static dev.shardplan.conformance.random.WriteTrial.Verdict.REFUSED;
import static dev.shardplan.conformance.random.WriteTrial.Verdict.UNANSWERED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Random writes on random clusters leave PostgreSQL's rows. See docs/testing.md. */
class RandomWritesTest {
  private static final int SEEDS = 30;

  @Test
  void theTablesEqualPostgresAfterEachWrite() throws SQLException {
    long first = Long.getLong("shardplan.seed", 0);
    int seeds = Integer.getInteger("shardplan.seeds", SEEDS);
    Multiset<WriteTrial.Verdict> verdicts = HashMultiset.create();
    List<Long> failed = new ArrayList<>();
    try (Referee referee = new Referee()) {
      for (long seed = first; seed < first + seeds; seed++) {
        WriteTrial trial = new WriteTrial(seed, referee);
        try {
          verdicts.addAll(trial.run());
        } catch (AssertionError | RuntimeException e) {
          failed.add(seed);
          System.out.printf(
              "%nSeed %d fails: %s%n%s%n",
              seed,
              e instanceof AssertionError ? e.getMessage() : Throwables.getStackTraceAsString(e),
              trial);
        }
      }
    }
    System.out.println("Writes: " + verdicts);
    assertThat(failed).as("seeds that fail").isEmpty();
    assertThat(verdicts.count(UNANSWERED)).isLessThanOrEqualTo(verdicts.size() / 100);
    assertThat(verdicts.count(CHANGED)).isGreaterThan(verdicts.size() / 3);
    assertThat(verdicts.count(REFUSED)).isGreaterThanOrEqualTo(verdicts.size() / 20);
  }
}
